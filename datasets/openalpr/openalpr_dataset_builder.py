"""For `tfds build openalpr`. The wheel has the builder itself."""

from alpr_tf.pipelines.tfds import Openalpr


class Builder(Openalpr):
    __doc__ = Openalpr.__doc__
