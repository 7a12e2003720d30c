import random
import re
from itertools import islice

import numpy as np
import pytest
from fontTools import subset

from alpr_tf import AlprError
from alpr_tf.core.alphabet import PROVINCES, Alphabet, fold
from alpr_tf.core.cells import Target
from alpr_tf.core.geometry import box_corners, image_corners
from alpr_tf.core.resample import warp
from alpr_tf.core.scripts import WORLD_CHARACTERS
from alpr_tf.families.spotter.batches import training_batches
from alpr_tf.io.fonts import bundled_fonts, open_font
from alpr_tf.pipelines.corpus import MAX_TEXT, Corpus
from alpr_tf.synth.camera import bend, chip, glare
from alpr_tf.synth.custom import CustomRenderer
from alpr_tf.synth.paste import paste, random_pose
from alpr_tf.synth.plates import PlateRenderer


@pytest.fixture(scope="module")
def pieces():
    rng, renderer = random.Random(0), PlateRenderer()
    return [renderer.render(rng) for _ in range(300)]


def test_plates_are_varied_and_fit_the_model(pieces):
    texts = [piece.label.text for piece in pieces]
    assert set("".join(texts)) <= set(WORLD_CHARACTERS) and 10 <= max(map(len, texts)) <= MAX_TEXT
    assert len(set("".join(texts)) & set(PROVINCES)) > 10
    assert 0.15 < np.mean([piece.label.rows == 2 for piece in pieces]) < 0.4
    assert 0.1 < np.mean([np.median(piece.pixels) < 100 for piece in pieces]) < 0.5


def test_plates_show_their_text(reader):
    rng, renderer = random.Random(0), PlateRenderer(alphabet=Alphabet())
    pieces = [renderer.render(rng) for _ in range(300)]
    read = [[fold(plate.text) for plate in reader.read(piece.pixels)] for piece in pieces]
    assert np.mean([r == [fold(p.label.text)] for r, p in zip(read, pieces, strict=True)]) > 0.9


def test_dents_and_glare_leave_a_plate_in_place_and_visible():
    rng, ramp = random.Random(0), np.tile(np.arange(0, 240, 2, np.uint8), (40, 1))
    for _ in range(50):
        assert 0 < np.abs(bend(ramp, rng, 3).astype(int) - ramp).max() <= 2 * 3 * 1.5
        light, dark = (glare(np.full_like(ramp, v), random.Random(_)) for v in (200, 50))
        assert 7 <= (light.astype(int) - dark).min() < 150


def test_chips_take_a_little_ink_and_add_none():
    rng, plate = random.Random(0), np.tile(np.array([200, 200, 20], np.uint8), (40, 40))
    for _ in range(50):
        lost = chip(plate, rng, 4).astype(int) - plate
        assert lost.min() == 0 and 0 < lost.sum() < 0.15 * (200 - plate).sum()


def test_pasted_corners_are_exact(pieces):
    rng = random.Random(0)
    for piece in (piece.grey() for piece in pieces[:20]):
        scene, corners = np.zeros((700, 700), np.uint8), random_pose(rng, 400, 3) + 350
        paste(scene, piece, corners)
        back, flat = (
            warp(scene, corners, (160, 48)),
            warp(piece.pixels, piece.label.corners, (160, 48)),
        )
        assert np.corrcoef(back.ravel(), flat.ravel())[0, 1] > 0.9


def test_pasting_outside_changes_nothing(pieces):
    scene = np.zeros((50, 50, 3), np.uint8)
    paste(scene, pieces[0], image_corners(pieces[0].pixels) + 500)
    assert not scene.any()
    paste(scene, pieces[0], box_corners((-30, -5, 30, 15)))
    assert scene[:10, :25].any() and not scene[30:].any()


def test_batches_follow_their_seed():
    def batches(seed):
        return list(islice(training_batches(Corpus([], Alphabet()), 8, 32, seed), 2))

    (x, y), again, other = batches(0)[1], batches(0)[1][0], batches(1)[1][0]
    assert all(np.array_equal(x[k], again[k]) and not np.array_equal(x[k], other[k]) for k in x)
    assert (x["photos"].shape, x["crops"].shape) == ((8, 256, 320, 1), (32, 48, 160, 1))
    assert (y["targets"] == Target.CORNERS).any() and not y["text"][y["is_plate"] == 0].any()


@pytest.mark.parametrize(
    ("pattern", "alphabet", "form"),
    [
        ("L DDD/LL", "бгджö", r"[БГДЖÖ][0-9]{3}[БГДЖÖ]{2}"),
        ("DDD*LL", "بحدس٢٣٤", r"[٢٣٤]{3}[بحدس]{2}"),
        ("7Ж-[l]A", "X1", r"7ЖL[X1]"),
    ],
)
def test_own_patterns_and_alphabets(pattern, alphabet, form):
    rng, renderer = random.Random(0), CustomRenderer([pattern], alphabet, ["white/#c00"])
    pieces = [renderer.render(rng) for _ in range(20)]
    assert all(re.fullmatch(form, piece.label.text) for piece in pieces)
    assert {piece.label.rows for piece in pieces} == {1 + ("/" in pattern)}
    red, green, blue = np.median([np.median(p.pixels, axis=(0, 1)) for p in pieces], axis=0)
    assert red > 150 and max(green, blue) < 70


def test_own_font_draws_a_script_that_ours_lack(tmp_path, reader):
    """The font draws two Thai letters as X and K, and has no digits."""
    font, subsetter = open_font(bundled_fonts()[2]), subset.Subsetter()
    subsetter.populate(text="XK")
    subsetter.subset(font)
    for table in font["cmap"].tables:
        table.cmap = {ord("ก"): "X", ord("ข"): "K"} if table.isUnicode() else {}
    font.save(tmp_path / "thai.ttf")
    rng, renderer = random.Random(0), CustomRenderer(["LL DDDD"], "กข", fonts=[tmp_path])
    pieces = [renderer.render(rng) for _ in range(10)]
    drawn = [piece.label.text.translate(str.maketrans("กข", "XK")) for piece in pieces]
    read = ["".join(fold(plate.text) for plate in reader.read(p.pixels)) for p in pieces]
    assert sum(map(str.__eq__, drawn, read)) >= 8


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"patterns": ["XYZ 123"]}, "not 'X'"),
        ({"patterns": ["L[AB"]}, "may hold"),
        ({"patterns": ["L/D/D"]}, "one or two rows"),
        ({"patterns": ["D" * 17]}, "1 to 16"),
        ({"patterns": ["--"]}, "1 to 16"),
        ({"alphabet": "-"}, "no letter or digit"),
        ({"colours": ["yellow"]}, "INK/BACKGROUND"),
        ({"fonts": ["missing"]}, "no font file"),
    ],
)
def test_own_styles_are_checked(options, reason):
    with pytest.raises(AlprError, match=reason):
        CustomRenderer(**options)
