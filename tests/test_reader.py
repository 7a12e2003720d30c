import itertools
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scenes import assert_is_the_car, plate, scene

from alpr_tf import AlprError, PlateReader, PresetError
from alpr_tf.inference import reader as reader_module
from alpr_tf.io.fonts import bundled_fonts, sized_font


def texts(plates):
    return [p.text for p in plates]


def test_one_plate(reader, car):
    plates = reader.read(car)
    assert_is_the_car(plates)
    assert plates[0].confidence > 0.8
    corners = [[220, 300], [420, 300], [420, 344], [220, 344]]
    assert np.abs(np.array(plates[0].corners) - corners).max() < 10


@pytest.mark.parametrize("text", ["KA53MN8472", "59F2/68955", "WXY/7382", "粤B73K95", "K7"])
def test_long_short_two_row_and_chinese_texts(reader, text):
    assert texts(reader.read(scene((800, 600), {text: (280, 280, 220)}))) == [text.replace("/", "")]


@pytest.mark.parametrize("width", [80, 200, 1000])
@pytest.mark.parametrize("text", ["AB123CD", "WXY/7382"])
def test_tight_crop(reader, text, width):
    assert texts(reader.read(plate(text, width))) == [text.replace("/", "")]


def test_small_plate_in_a_4k_frame(reader):
    assert texts(reader.read(scene((3840, 2160), {"AB123CD": (2900, 1500, 100)}))) == ["AB123CD"]


@pytest.mark.parametrize("angle", [-25, 25])
def test_tilted_plate(reader, car, angle):
    assert texts(reader.read(car.rotate(angle, Image.Resampling.BICUBIC))) == ["AB123CD"]


def test_fifty_plates(reader):
    plates = {f"AB{234 + i}CD": (90 + 380 * (i % 5), 50 + 140 * (i // 5), 180) for i in range(50)}
    found = reader.read(scene((2000, 1500), plates))
    assert sorted(texts(found)) == sorted(plates)
    assert [p.confidence for p in found] == sorted((p.confidence for p in found), reverse=True)


@pytest.mark.parametrize("words", ["", "STOP", "No parking", "12:45:07", "2024-03-18 09:15"])
def test_lettering_is_no_plate(reader, words):
    photo = scene((800, 600), {})
    ImageDraw.Draw(photo).text((200, 250), words, "white", sized_font(bundled_fonts()[0], 44))
    assert reader.read(photo) == []


@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (3000, 2), (17, 33), (40, 160), (480, 640)])
def test_noise_and_blanks_of_any_shape(reader, shape):
    assert reader.read(np.zeros(shape, np.uint8)) == []
    assert reader.read(np.random.default_rng(0).integers(0, 256, shape, np.uint8)) == []


@pytest.mark.parametrize("threads", [1, 3])
def test_read_many_keeps_order_and_survives_bad_input(car, tmp_path, threads):
    car.save(tmp_path / "car.jpg")
    sources = [tmp_path / "car.jpg", b"junk", scene((64, 48), {}), tmp_path / "gone.jpg"] * 5
    results = list(PlateReader(threads=threads).read_many(sources))
    assert [texts(r.plates) for r in results] == [["AB123CD"], [], [], []] * 5
    assert [r.error is None for r in results] == [True, False, True, False] * 5
    assert [r.source for r in results[:3]] == [str(tmp_path / "car.jpg"), 1, 2]
    assert (results[0].width, results[0].height) == (640, 480)


def test_read_ahead_is_bounded_in_pixels(reader, car, monkeypatch):
    monkeypatch.setattr(reader_module, "READ_AHEAD_PIXELS", 2 * 640 * 480)
    drawn = itertools.count()
    assert len(list(itertools.islice(reader.read_many(car for _ in drawn), 20))) == 20
    assert next(drawn) <= 20 + 2


def test_read_many_allows_a_reused_frame(reader):
    wanted = [f"AB{234 + i}CD" for i in range(12)]
    photos = [np.asarray(scene((640, 480), {t: (220, 300, 200)}).convert("L")) for t in wanted]
    frame = np.empty_like(photos[0])

    def camera():
        for photo in photos:
            frame[:] = photo
            yield frame

    assert [r.plates[0].text for r in reader.read_many(camera())] == wanted


def test_read_many_refuses_a_single_photo(reader):
    with pytest.raises(AlprError, match="call read"):
        reader.read_many("car.jpg")


def test_threads_share_one_reader(reader):
    photos = [scene((500 + 90 * i, 400), {f"AB{234 + i}CD": (150, 200, 180)}) for i in range(8)]
    alone = [reader.read(photo) for photo in photos]
    assert all(alone)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(reader.read, photos * 10)) == alone * 10


def test_reading_imports_no_tensorflow(car, tmp_path):
    car.save(tmp_path / "car.jpg")
    program = (
        "import sys; from alpr_tf.cli.main import main;"
        "assert main(['read', 'car.jpg', '--annotate', 'o']) == 0;"
        "assert not {'tensorflow', 'keras'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        (None, "neither a shipped model"),
        ("{", "not a model's config"),
        ("[]", "not a model's config"),
        (json.dumps({"format_version": 99, "architecture": "spotter"}), "newer alpr-tf"),
        (json.dumps({"format_version": 1, "architecture": "spotter", "config": {}}), "tflite"),
    ],
)
def test_bad_model_folders(tmp_path, config, reason):
    if config:
        (tmp_path / "config.json").write_text(config)
    with pytest.raises(PresetError, match=reason):
        PlateReader(tmp_path)
