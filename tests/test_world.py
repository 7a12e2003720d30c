"""The shipped model on other scripts, and on what it must not be sure of."""

import random
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageDraw
from scenes import scene

from alpr_tf import PlateReader, WatchList
from alpr_tf.core.alphabet import fold
from alpr_tf.core.plate import SURE
from alpr_tf.families.spotter import rules
from alpr_tf.synth.plates import PlateRenderer

FIXTURES = Path(__file__).parent / "fixtures"


def read(reader, name):
    return reader.read(FIXTURES / "photos" / f"{name}.jpg")


def sure_texts(plates):
    return [plate.text for plate in plates if plate.confidence >= SURE]


@pytest.fixture(scope="module")
def watch(tmp_path_factory):
    file = tmp_path_factory.mktemp("list") / "watch.txt"
    file.write_text("ZX 482\nMÜ ZX 48\nZ-XT 482\n", "utf-8")
    return WatchList(file, settle=0)


@pytest.mark.parametrize(
    ("name", "formatted"),
    [
        ("umlaut", "MÜ ZX 48"),
        ("district-gap", "ZX T 482"),
        ("small-in-4k", "7ZXK482"),
        ("vanity-word", "WHYNOT"),
        ("one-character", "7"),
        ("stacked", "ZX 4827"),
    ],
)
def test_texts_and_their_groups(reader, name, formatted):
    (plate,) = read(reader, name)
    assert (plate.formatted, plate.text) == (formatted, formatted.replace(" ", ""))


@pytest.mark.parametrize(
    ("name", "match"),
    [
        ("umlaut", "exact"),
        ("district-gap", "near"),
        ("cut-by-edge", "near"),
        ("hidden-by-post", "near"),
    ],
)
def test_matches(reader, watch, name, match):
    assert [watch.match(plate).match for plate in read(reader, name)] == [match]


@pytest.mark.parametrize(
    "name",
    "cut-by-edge hidden-by-post tow-ball camera-name badge sideways upside-down mirrored".split(),  # noqa: SIM905
)
def test_never_sure_and_wrong(reader, name):
    assert sure_texts(read(reader, name)) in ([], ["ZX482KT"])


def test_a_phone_number_is_not_sure_beside_the_plate(reader):
    assert sure_texts(read(reader, "van-phone")) == ["ZX482KT"]


@pytest.mark.parametrize("column", range(250, 380, 16))
def test_a_plate_that_is_cut_or_behind_a_post_anywhere(reader, car, column):
    left, right = car.crop((0, 0, column, 480)), car.crop((column, 0, 640, 480))
    hidden = car.copy()
    ImageDraw.Draw(hidden).rectangle((column, 0, column + 60, 480), (70, 70, 70))
    for photo in (left, right, hidden):
        assert sure_texts(reader.read(photo)) in ([], ["AB123CD"])


@pytest.mark.parametrize(
    ("box", "is_cut"),
    [
        ((200, 200, 300, 230), False),
        ((540, 200, 640, 230), True),
        ((1, 200, 100, 230), True),
        ((200, 452, 300, 483), True),
        ((0, 0, 640, 480), False),
        ((0, 200, 600, 330), False),
    ],
)
def test_only_a_scene_has_edges_that_cut(box, is_cut):
    assert rules.is_cut(box, 640, 480) == is_cut


@pytest.mark.parametrize(
    ("layout", "least"),
    [("egypt", 30), ("iran", 34), ("korea", 34), ("thailand", 30), ("japan", 24), ("russia", 34)],
)
def test_rendered_plates_of_each_script(reader, layout, least):
    rng, renderer = random.Random(0), PlateRenderer.of_layouts([layout])
    pieces = [renderer.render(rng) for _ in range(40)]
    texts = [[fold(plate.text) for plate in reader.read(piece.pixels)] for piece in pieces]
    assert sum(t == [fold(p.label.text)] for t, p in zip(texts, pieces, strict=True)) >= least


@pytest.mark.parametrize("size", [(1920, 1080), (3840, 2160)])
def test_a_hundred_plates(reader, size):
    across, down = size[0] // 10, size[1] // 10
    plates = {
        f"KR{234 + i}AB": (
            across * (i % 10) + across // 4,
            down * (i // 10) + down // 3,
            across // 2,
        )
        for i in range(100)
    }
    assert sorted(fold(p.text) for p in reader.read(scene(size, plates))) == sorted(plates)


def test_a_far_plate_beside_a_nearer_one_in_a_4k_frame(reader):
    photo = scene((3840, 2160), {"AB123CD": (2900, 1500, 60), "KL456MN": (500, 900, 240)})
    assert {plate.text for plate in reader.read(photo)} == {"AB123CD", "KL456MN"}


def test_a_model_without_the_new_outputs_sees_no_groups_and_still_doubts_a_cut():
    old = PlateReader(FIXTURES / "spotter-format-1")
    assert [(p.formatted, p.partial) for p in read(old, "district-gap")] == [("ZXT482", False)]
    assert [(p.confidence < SURE, p.partial) for p in read(old, "cut-by-edge")] == [(True, True)]


def test_arabic_letters_stay_one_group():
    is_arabic, has_gap = np.array([0, 0, 1, 1, 1]), np.ones(5, int)
    assert rules.group_starts(has_gap, is_arabic).tolist() == [0, 1, 1, 0, 0]
