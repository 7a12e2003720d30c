"""For `tfds build aolp`. The wheel has the builder itself."""

from alpr_tf.pipelines.tfds import Aolp


class Builder(Aolp):
    __doc__ = Aolp.__doc__
