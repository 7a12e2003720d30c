"""Preset folders: `config.json`, weights and LiteRT graphs. Opening one runs no code from it."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from alpr_tf.core.errors import PresetError
from alpr_tf.core.files import atomic

FORMAT_VERSION = 1
DEFAULT_MODEL = "spotter"
CONFIG, WEIGHTS = "config.json", "weights.npz"
SHIPPED = Path(__file__).parents[1] / "presets"

ModelName = str | os.PathLike[str]


@dataclass(frozen=True)
class Preset:
    """A model's folder. `config` is the `ModelConfig` of its architecture."""

    folder: Path
    config: Any
    description: str = ""
    recipe: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Any] = field(default_factory=dict)

    @property
    def architecture(self) -> str:
        return str(self.config.architecture)

    @property
    def graphs(self) -> dict[str, Path]:
        return {name: self.folder / f"{name}.tflite" for name in self.config.graphs}

    @property
    def weights(self) -> Path:
        """The weights file. Raises `PresetError` for a named model that has only a config."""
        if not self.is_trained and self.folder.parent == SHIPPED:
            name = self.folder.name
            raise PresetError(
                f"{name} comes without plate weights. Train it with `alpr-tf train DATA --from "
                f'{name} --out DIR`, or fit create_model("{name}", pretrained=False)'
            )
        return self.folder / WEIGHTS

    @property
    def is_trained(self) -> bool:
        return (self.folder / WEIGHTS).is_file()

    def write_config(self) -> None:
        content = {
            "format_version": FORMAT_VERSION,
            "architecture": self.architecture,
            "description": self.description,
            "config": asdict(self.config),
            "recipe": self.recipe,
            "scores": self.scores,
        }
        with atomic(self.folder / CONFIG) as draft:
            draft.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", "utf-8")
