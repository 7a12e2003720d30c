"""For `tfds build synthetic_plates`. The wheel has the builder itself."""

from alpr_tf.pipelines.tfds import SyntheticPlates


class Builder(SyntheticPlates):
    __doc__ = SyntheticPlates.__doc__
