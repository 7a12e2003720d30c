"""What `PlateReader` asks of a family, and the way that any plate model can be read by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.ctc import emissions, softmax, text_probability
from alpr_tf.core.errors import AlprError
from alpr_tf.core.geometry import box_corners
from alpr_tf.core.patterns import Patterns
from alpr_tf.core.plate import Plate
from alpr_tf.core.presets import Preset

if TYPE_CHECKING:
    from alpr_tf.families.registry import OpenModel


@dataclass(frozen=True)
class ReadingOptions:
    """`PlateReader` describes each."""

    runtime: str = "litert"
    patterns: Sequence[str] = ()
    scales: Sequence[int] = ()
    one_plate: bool = False

    def refuse_test_protocol(self) -> None:
        if self.scales or self.one_plate:
            raise AlprError("scales and the one-plate rule are for the first paper's models")


class Reading(Protocol):
    """Decoded photos, with the config's `channels`, to their plates. Threads may share it."""

    batch_size: int
    """How many photos it takes best at once."""

    def __call__(self, images: Sequence[np.ndarray]) -> list[list[Plate]]: ...


class KerasReading:
    """Reads through `PlateModel.read_photo`. `config` takes the place of the model's own."""

    batch_size = 1

    def __init__(self, model: "OpenModel", options: ReadingOptions, config: Any = None) -> None:
        options.refuse_test_protocol()
        if isinstance(model, Preset):
            model.weights  # noqa: B018  Refuse an untrained model before TensorFlow's long import.
        from alpr_tf.families.loading import load_model

        self._alphabet = Alphabet(model.config.alphabet)
        self._patterns = Patterns(options.patterns, self._alphabet)
        self._read = load_model(model, config).photo_reader()

    def __call__(self, images: Sequence[np.ndarray]) -> list[list[Plate]]:
        found = (self._read(np.atleast_3d(image)) for image in images)
        return [plates_of(rows, self._alphabet, self._patterns) for rows in found]


def plates_of(
    found: Mapping[str, np.ndarray], alphabet: Alphabet, patterns: Patterns
) -> list[Plate]:
    """One photo's plates, from `score (K,)`, `box (K, 4)` and CTC logits `text (K, T, C)`.

    Confidence is the score times the text's probability, and is not calibrated. A row with the
    score 0, or in which no character is read, is dropped. Without `text`, all texts are empty.
    """
    plates = []
    for i in np.flatnonzero(found["score"]):
        text, confidence, hinted = "", float(found["score"][i]), False
        if "text" in found:
            probabilities = softmax(found["text"][i])
            path = probabilities.argmax(axis=1)
            read = path[emissions(path)]
            if not len(read):
                continue
            classes, odds = patterns.settle(read, probabilities[emissions(path)])
            text, hinted = alphabet.decode(classes), classes is not read
            confidence *= odds * text_probability(probabilities, read)
        plates.append(Plate.at(box_corners(found["box"][i]), text, confidence, hinted))
    return sorted(plates, key=lambda plate: -plate.confidence)
