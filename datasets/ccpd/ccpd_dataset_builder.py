"""For `tfds build ccpd`. The wheel has the builder itself."""

from alpr_tf.pipelines.tfds import Ccpd


class Builder(Ccpd):
    __doc__ = Ccpd.__doc__
