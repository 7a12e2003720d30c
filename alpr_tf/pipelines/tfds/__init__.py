"""Builders for TensorFlow Datasets. Importing this package lets `tfds.load` find them by name."""

from alpr_tf.pipelines.tfds.characters import Chars74k, SyntheticCharacters
from alpr_tf.pipelines.tfds.plates import Aolp, Ccpd, Openalpr, PkuData, SyntheticPlates
from alpr_tf.pipelines.tfds.unpacking import unpack

__all__ = [
    "Aolp",
    "Ccpd",
    "Chars74k",
    "Openalpr",
    "PkuData",
    "SyntheticCharacters",
    "SyntheticPlates",
    "unpack",
]
