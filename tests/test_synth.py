import random
import re
import unicodedata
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
from alpr_tf.data.checks import MAX_TEXT
from alpr_tf.data.labels import read_labels
from alpr_tf.families.spotter.batches import training_batches
from alpr_tf.io.fonts import bundled_fonts, open_font
from alpr_tf.pipelines.corpus import Corpus
from alpr_tf.synth import hiding
from alpr_tf.synth.camera import bend, chip, glare
from alpr_tf.synth.custom import CustomRenderer
from alpr_tf.synth.fonts import joined_word
from alpr_tf.synth.paste import paste, random_pose
from alpr_tf.synth.plates import PlateRenderer
from alpr_tf.synth.world import LAYOUTS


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


@pytest.mark.parametrize(
    "layout", [each for each in LAYOUTS if each.characters], ids=lambda x: x.name
)
def test_each_layout_knows_its_characters_and_their_groups(layout):
    rng, renderer = random.Random(0), PlateRenderer(layouts=[layout])
    for piece in (renderer.render(rng) for _ in range(6)):
        text = piece.label.text
        assert set(text) <= layout.characters <= set(WORLD_CHARACTERS)
        assert len(piece.gaps) == len(text) <= MAX_TEXT and not piece.gaps[0]
        if piece.label.rows == 2:
            assert piece.gaps[piece.label.first_row]
        if piece.places is not None:
            assert piece.places.shape == (len(text), 4)
            assert -0.15 < piece.places.min() < piece.places.max() < 1.15


def test_a_hidden_plate_loses_most_of_a_character(pieces):
    rng = random.Random(0)
    for piece in pieces:
        if piece.places is not None and len(piece.places) >= 3:
            middles = piece.places[:, ::2].mean(axis=1)
            assert middles.max() > hiding.end_of_view(piece, rng, on_right=True)
            assert middles.min() < hiding.end_of_view(piece, rng, on_right=False)
            left, right = hiding.span_of_a_character(piece, rng)
            assert ((left < middles) & (middles < right)).any()


def test_arabic_words_are_joined():
    assert [unicodedata.name(shape).split()[2::] for shape in joined_word("مصر")] == [
        ["REH", "FINAL", "FORM"],
        ["SAD", "MEDIAL", "FORM"],
        ["MEEM", "INITIAL", "FORM"],
    ]


@pytest.mark.parametrize("kind", ["whole", "cut", "hidden", "lettering"])
def test_the_command_draws_any_layout_and_kind(run, tmp_path, kind):
    options = "--layout", "Korea", "--kind", kind, "--count", "4", "--out", str(tmp_path)
    assert run("data", "synth", *options)[0] == 0
    texts = [[plate.text for plate in sample.plates] for sample in read_labels(tmp_path)]
    if kind == "whole":
        assert all(re.fullmatch(r"\d{2,3}[가-힣]\d{4}", text) for (text,) in texts)
    else:
        assert texts == [[] if kind == "lettering" else [None]] * 4


def test_the_command_names_what_it_lacks(run, tmp_path, monkeypatch):
    monkeypatch.setattr("alpr_tf.synth.plates.system_fonts", list)
    for layout, reason in (("bangladesh", "no font here has Bengali"), ("atlantis", "japan")):
        status, _, error = run("data", "synth", "--layout", layout, "--out", str(tmp_path))
        assert status == 2 and reason in error


def test_own_digits_keep_their_shapes():
    assert set("٢٣") <= set(CustomRenderer(["DD"], "٢٣").characters)
