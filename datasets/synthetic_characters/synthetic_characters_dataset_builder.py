"""For `tfds build synthetic_characters`. The wheel has the builder itself."""

from alpr_tf.pipelines.tfds import SyntheticCharacters


class Builder(SyntheticCharacters):
    __doc__ = SyntheticCharacters.__doc__
