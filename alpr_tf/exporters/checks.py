"""Comparing an export, loaded back, with the Keras model on drawn pictures."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import cv2
import numpy as np

from alpr_tf.core.errors import AlprError
from alpr_tf.core.geometry import iou
from alpr_tf.core.plate import Plate
from alpr_tf.families.base import ZooModel
from alpr_tf.inference.classifier import CharacterClassifier
from alpr_tf.inference.reader import PlateReader

FLOAT_ERROR, INT8_ERROR = 0.01, 0.25
_TEXTS = ("AB123CD", "7XYZ456", "KA45MN2", "LP82RT", "W6834E", "HF57UVS")
_CLEAR, _SAME_PLACE = 0.6, 0.6
_SIZE = (480, 352)


def _drawn(text: str, size: tuple[int, int], scale: float) -> np.ndarray:
    """Black lettering on a white plate, in the middle of a grey picture."""
    picture = np.full((size[1], size[0], 3), (70, 80, 96), np.uint8)
    font, stroke = cv2.FONT_HERSHEY_SIMPLEX, round(2.5 * scale)
    (width, height), _ = cv2.getTextSize(text, font, scale, stroke)
    x, y, rim = (size[0] - width) // 2, (size[1] + height) // 2, round(10 * scale)
    cv2.rectangle(picture, (x - rim, y - height - rim), (x + width + rim, y + rim), (235,) * 3, -1)
    return cv2.putText(picture, text, (x, y), font, scale, (16,) * 3, stroke, cv2.LINE_AA)


class Check:
    """What the Keras model makes of `pictures`, which are RGB and of one size.

    `error` is the root mean square difference that is allowed, as a share of the values' own.
    """

    def __init__(self, model: ZooModel, error: float = FLOAT_ERROR) -> None:
        self._model, self._error = model, error
        self.is_classifier = model.config.is_classifier
        if self.is_classifier:
            self.pictures = np.stack([_drawn(c, (36, 44), 1.5) for c in "2A5K7M"])
            classifier = CharacterClassifier(model)
            self._characters = list(classifier.classify_many(self.pictures))
        else:
            texts = (
                _TEXTS if model.config.graphs else _TEXTS[::2]
            )  # VGG-16 takes seconds a picture.
            scales = np.linspace(0.8, 2.0, len(texts))
            drawn = (_drawn(text, _SIZE, scale) for text, scale in zip(texts, scales, strict=True))
            self.pictures = np.stack(list(drawn))
            self._plates = list(map(PlateReader(model).read, self.pictures))

    @property
    def grey_pictures(self) -> list[np.ndarray]:
        return [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in self.pictures]

    def networks(self, run: Callable[[str, np.ndarray], Mapping[str, np.ndarray]]) -> None:
        """`run` takes a network's name and one uint8 input. This holds even untrained models."""
        for name, network in self._model.lite_networks().items():
            _, height, width, _ = network.input_shape
            pixels = _drawn(
                "7" if self.is_classifier else _TEXTS[0], (width or 256, height or 128), 1
            )
            pixels = pixels[None, ..., :1].copy()
            pixels = 255 - pixels if self.is_classifier else pixels
            wanted = network(pixels, training=False)
            got = run(name, pixels)
            for key, values in (
                wanted if isinstance(wanted, dict) else {"probabilities": wanted}
            ).items():
                self.numbers(f"the {name}'s {key}", got[key], values)

    def probabilities(self, got: np.ndarray) -> None:
        """One row a picture."""
        best = [self._model.config.classes.index(c.label) for c in self._characters]
        wanted = np.array([character.confidence for character in self._characters])
        # The two may round a framed pixel differently.
        self.numbers("the probabilities", got[np.arange(len(best)), best], wanted, slack=0.05)

    def plates(self, got: Sequence[Sequence[Plate]]) -> None:
        """Rounding may tip a doubtful reading, so only clear ones count, and most must agree."""
        pairs = zip(got, self._plates, strict=True)
        differing = [(a, b) for a, b in pairs if not (_holds(a, b) and _holds(b, a))]
        if len(differing) > len(got) // 3:
            ours, theirs = ([(p.text, p.box) for p in plates] for plates in differing[0])
            raise _failed(f"it reads {ours} where Keras reads {theirs}")

    def numbers(self, what: str, got: np.ndarray, wanted: Any, slack: float = 0.0) -> None:
        wanted = np.asarray(wanted)
        if got.shape != wanted.shape:
            raise _failed(f"{what} have the shape {got.shape}, and in Keras {wanted.shape}")
        error, size = (np.sqrt(np.mean(np.square(x))) for x in (got - wanted, wanted))
        if not error <= self._error * max(size, 0.1) + slack:
            raise _failed(f"{what} differ from Keras's by {error:.3g}, at a size of {size:.3g}")


def as_plates(texts: Sequence[str], rows: Mapping[str, Any]) -> list[Plate]:
    """One photo's outputs, without the padding that follows `texts`."""
    found = zip(rows["corners"], texts, rows["confidence"].tolist(), strict=False)
    return [Plate.at(*plate) for plate in found]


def _holds(plates: Sequence[Plate], others: Sequence[Plate]) -> bool:
    def same(a: Plate, b: Plate) -> bool:
        return a.text == b.text and iou(np.array(a.box), np.array(b.box)) > _SAME_PLACE

    return all(any(same(p, o) for p in plates) for o in others if o.confidence >= _CLEAR)


def _failed(reason: str) -> AlprError:
    return AlprError(f"the export failed its check, and was not written: {reason}")
