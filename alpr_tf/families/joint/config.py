"""The settings of Li, Wang and Shen's network and its baselines."""

from dataclasses import dataclass

from alpr_tf.core.alphabet import DIGITS, LETTERS
from alpr_tf.core.config import ModelConfig

STRIDE = 4
BUCKET = 128
PLATE_LENGTH = 7


@dataclass(frozen=True)
class JointConfig(ModelConfig):
    """The defaults are the paper's. `docs/joint.md` describes each field."""

    architecture = "joint"

    alphabet: str = DIGITS + LETTERS
    backbone: str = "vgg16"
    backbone_filters: tuple[int, ...] = ()
    recognition: str = "joint"
    anchor_heights: tuple[float, ...] = (5, 8, 11, 14, 17, 20)
    anchor_ratios: tuple[float, ...] = (5,)
    anchor_unit: float = STRIDE
    rpn_filters: int = 256
    bins: tuple[int, int] = (4, 20)
    dense_units: int = 2048
    dropout: float = 0.5
    recognition_filters: int = 512
    lstm_units: int = 512

    anchor_samples: int = 256
    positive_iou: float = 0.7
    negative_iou: float = 0.3
    offset_units: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    text_knee: float | None = None
    hard_negatives: bool = False
    jitter: tuple[float, float] = (0.0, 0.0)
    window: tuple[int, int] | None = None
    train_side: int = 700
    augment: bool = False
    batch_size: int = 1

    test_sides: tuple[int, ...] = (700,)
    longest_side: int = 1500
    max_zoom: float = 100.0
    proposals: int = 100
    proposal_iou: float = 0.7
    score_threshold: float = 0.95
    merge_iou: float = 0.3
    max_plates: int = 16
    reading_margin: tuple[float, float] = (0.0, 0.0)
    voting: bool = False
    box_margin: tuple[float, float] = (0.0, 0.0)
    one_plate: bool = False

    @property
    def channels(self) -> int:
        """ImageNet weights expect colour. The slim backbone sees grey, as `spotter` does."""
        return 3 if self.backbone == "vgg16" else 1

    @property
    def reads_text(self) -> bool:
        return self.recognition != "none"
