"""The settings of How and Sahari's character classifiers."""

from dataclasses import dataclass

from alpr_tf.core.config import ModelConfig

MALAYSIAN_CLASSES = (*"0123456789ABCDEFGHJKLMNPQRSTUVWXYZ", "background")


@dataclass(frozen=True)
class ClassifierConfig(ModelConfig):
    architecture = "classifier"
    graphs = ("classifier",)

    classes: tuple[str, ...] = MALAYSIAN_CLASSES
