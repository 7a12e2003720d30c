"""The settings of `spotter`."""

from dataclasses import dataclass

from alpr_tf.core.alphabet import DEFAULT_CHARACTERS
from alpr_tf.core.config import ModelConfig


@dataclass(frozen=True)
class SpotterConfig(ModelConfig):
    """The architecture, thresholds and calibration. `docs/presets.md` describes each field."""

    architecture = "spotter"
    graphs = ("detector", "reader")

    alphabet: str = DEFAULT_CHARACTERS
    detector_filters: tuple[int, ...] = (32, 32, 64, 96)
    reader_filters: tuple[int, ...] = (32, 64, 128, 192)
    reader_depths: tuple[int, ...] = (3, 4)
    part_and_gaps: bool = False
    layouts: tuple[str, ...] = ()
    detail: float = 176.0
    max_plates: int = 8
    cell_threshold: float = 0.15
    proposal_threshold: float = 0.3
    plate_threshold: float = 2.0
    min_confidence: float = 0.02
    calibration: tuple[float, ...] = (1.0, 0.0, 0.0)
