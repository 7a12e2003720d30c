import numpy as np
import pytest
from scenes import scene

from alpr_tf import AlprError, PlateReader
from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.patterns import Patterns


@pytest.mark.parametrize(
    ("steps", "settled"),
    [
        ([{"0": 1}, {"I": 1}, {"0": 1}], "O10"),
        ([{"8": 0.7, "B": 0.3}, {"2": 1}, {"3": 1}], "B23"),
        ([{"8": 0.99, "B": 0.01}, {"O": 1}, {"3": 1}], "8O3"),
        ([{"0": 1}, {"2": 1}], "02"),
    ],
)
def test_a_pattern_settles_doubt_and_forces_nothing(steps, settled):
    alphabet = Alphabet()
    probabilities = np.full((len(steps), alphabet.classes), 1e-9)
    for row, step in zip(probabilities, steps, strict=True):
        row[alphabet.encode("".join(step), len(step))] = list(step.values())
    classes, _ = Patterns(["l-dd"], alphabet).settle(probabilities.argmax(axis=1), probabilities)
    assert alphabet.decode(classes) == settled


def test_a_reader_with_a_pattern(car):
    reader = PlateReader(patterns="LLLDDLL")
    (plate,) = reader.read(scene((640, 480), {"AB023CD": (220, 300, 200)}))
    assert (plate.text, plate.hinted) == ("ABO23CD", True)
    assert PlateReader(patterns=["DDDDDDD"]).read(car)[0].text == "AB123CD"
    with pytest.raises(AlprError, match="only L"):
        PlateReader(patterns="AB123CD")
