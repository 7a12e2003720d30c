"""The settings of Li, Wang and Shen's network and its baselines."""

from dataclasses import dataclass

from alpr_tf.core.alphabet import DEFAULT_CHARACTERS
from alpr_tf.core.config import ModelConfig


@dataclass(frozen=True)
class JointConfig(ModelConfig):
    architecture = "joint"

    alphabet: str = DEFAULT_CHARACTERS
