"""What a program needs to know to use an exported file without this package."""

from dataclasses import asdict
from typing import Any

from alpr_tf import __version__
from alpr_tf.core.config import ModelConfig


def describe(config: ModelConfig, **parts: Any) -> dict[str, Any]:
    """The config, which holds the alphabet or the classes, with `parts` on inputs and outputs."""
    return {"alpr_tf": __version__, "architecture": config.architecture, **parts, **asdict(config)}
