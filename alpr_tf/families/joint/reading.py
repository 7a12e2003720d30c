"""Reading with the first paper's models, which run through Keras."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.ctc import emissions, softmax, text_probability
from alpr_tf.core.errors import AlprError
from alpr_tf.core.geometry import box_corners
from alpr_tf.core.patterns import Patterns
from alpr_tf.core.plate import Plate
from alpr_tf.core.presets import Preset
from alpr_tf.families.joint.config import JointConfig
from alpr_tf.io.images import Mode

_SIDES = range(32, 4097)


def with_protocol(preset: Preset, scales: Sequence[int], one_plate: bool) -> Preset:
    """The preset with other test scales, or with the paper's one-plate rule."""
    config = preset.config
    if not all(side in _SIDES for side in scales):
        raise AlprError(
            f"a scale is a photo's shorter side, from {_SIDES[0]} to {_SIDES[-1]} pixels"
        )
    sides, one_plate = tuple(scales) or config.test_sides, one_plate or config.one_plate
    return replace(preset, config=replace(config, test_sides=sides, one_plate=one_plate))


class JointReading:
    """Reads decoded photos. Threads may share it.

    Confidence is the detection score times the text's probability, and is not calibrated. A plate
    in which no character is read is dropped. A detector's plates all have an empty text.
    """

    def __init__(self, preset: Preset, patterns: Sequence[str] = ()) -> None:
        preset.weights  # noqa: B018  Refuse an untrained model before TensorFlow's long import.
        from alpr_tf.families.loading import load_model

        self.config: JointConfig = preset.config
        self.mode: Mode = "RGB" if self.config.channels == 3 else "L"
        self._alphabet = Alphabet(self.config.alphabet)
        self._patterns = Patterns(patterns, self._alphabet)
        self._read: Callable[[np.ndarray], dict[str, np.ndarray]]
        self._read = load_model(preset).photo_reader()

    def __call__(self, images: Sequence[np.ndarray]) -> list[list[Plate]]:
        return [self._plates(self._read(np.atleast_3d(image))) for image in images]

    def _plates(self, found: dict[str, np.ndarray]) -> list[Plate]:
        plates = []
        for i in np.flatnonzero(found["score"]):
            text, confidence, hinted = "", float(found["score"][i]), False
            if "text" in found:
                probabilities = softmax(found["text"][i])
                path = probabilities.argmax(axis=1)
                read = path[emissions(path)]
                if not len(read):
                    continue
                classes, odds = self._patterns.settle(read, probabilities[emissions(path)])
                text, hinted = self._alphabet.decode(classes), classes is not read
                confidence *= odds * text_probability(probabilities, read)
            plates.append(Plate.at(box_corners(found["box"][i]), text, confidence, hinted))
        return sorted(plates, key=lambda plate: -plate.confidence)
