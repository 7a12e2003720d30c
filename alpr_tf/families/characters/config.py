"""The settings of How and Sahari's character classifiers."""

from dataclasses import dataclass

from alpr_tf.core.alphabet import MALAYSIAN_CLASSES
from alpr_tf.core.config import ModelConfig

CLASSIFIERS = ("mlp3", "mlp6", "cnn4", "cnn6")
DEFAULT_CLASSIFIER = "cnn6"


@dataclass(frozen=True)
class ClassifierConfig(ModelConfig):
    """The layers, and the framing of their input. `docs/characters.md` describes each field."""

    architecture = "classifier"
    graphs = ("classifier",)
    is_classifier = True

    classes: tuple[str, ...] = MALAYSIAN_CLASSES
    blocks: tuple[tuple[int, ...], ...] = ((32, 32), (64, 64))
    hidden: tuple[int, ...] = (256,)
    pool_dropout: float = 0.25
    dense_dropout: float = 0.5
    extent: float = 24.0
    widening: float = 0.6
