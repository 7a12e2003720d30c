"""For `tfds build chars74k`. The wheel has the builder itself."""

from alpr_tf.pipelines.tfds import Chars74k


class Builder(Chars74k):
    __doc__ = Chars74k.__doc__
