"""For `tfds build pku_data`. The wheel has the builder itself."""

from alpr_tf.pipelines.tfds import PkuData


class Builder(PkuData):
    __doc__ = PkuData.__doc__
