"""What a `spotter` preset says about itself, beside its weights."""

from dataclasses import dataclass
from typing import Any

from alpr_tf.core.alphabet import DEFAULT_CHARACTERS


@dataclass(frozen=True)
class SpotterConfig:
    """The architecture, thresholds and calibration. `docs/presets.md` describes each field."""

    alphabet: str = DEFAULT_CHARACTERS
    detector_filters: tuple[int, ...] = (32, 32, 64, 96)
    reader_filters: tuple[int, ...] = (32, 64, 128, 192)
    detail: float = 176.0
    max_plates: int = 8
    cell_threshold: float = 0.15
    proposal_threshold: float = 0.24
    plate_threshold: float = 2.0
    min_confidence: float = 0.02
    calibration: tuple[float, ...] = (1.0, 0.0, 0.0)

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "SpotterConfig":
        fields: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in values.items()
        }
        return cls(**fields)
