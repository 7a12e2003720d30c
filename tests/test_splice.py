import random
import runpy
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from alpr_tf.core.geometry import image_corners

TEXT = "KP4703"


@pytest.fixture(scope="module")
def splice():
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "recipes/splice.py")))


def drawn(paper, ink):
    image = np.full((44, 180), paper, np.uint8)
    for i, character in enumerate(TEXT):
        cv2.putText(image, character, (8 + 27 * i + 6 * (i > 1), 34), 0, 1.1, ink, 2)
    return image


@pytest.mark.parametrize("tones", [(230, 20), (20, 230)])
def test_a_spliced_plate_shows_its_new_text(splice, reader, tones):
    image, rng = drawn(*tones), random.Random(0)
    plate = splice.cut(image, TEXT, image_corners(image))
    made = [splice.spliced(plate, rng) for _ in range(40)]
    assert len({label.text for _, label in made}) > 35
    assert {label.rows for _, label in made} == {1, 2}
    assert not any("0" in label.text[:2] for _, label in made)
    assert np.mean([splice.odds(reader.spotting, *new) > 0.3 for new in made]) > 0.8


def test_a_plate_with_another_number_of_shapes_is_not_cut(splice):
    image = drawn(230, 20)
    assert splice.cut(image, TEXT + "1", image_corners(image)) is None
    assert splice.cut(image, TEXT[1:], image_corners(image)) is None
