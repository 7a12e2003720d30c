"""TIFF files of several pages."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, TiffImagePlugin
from scenes import scene

from alpr_tf import ImageError
from alpr_tf.io import images

pytestmark = pytest.mark.usefixtures("in_tmp")
TEXTS = ["AB123CD", "ZX482KT", "AB123CD"]


@pytest.fixture
def tiff(car, in_tmp):
    """Pages of different sizes and colours, one without a plate, one turned, and a thumbnail."""
    pages = [
        (car, {}),
        (car.resize((160, 120)), {ExifTags.Base.NewSubfileType: 1}),
        (scene((320, 240), {}), {}),
        (scene((480, 320), {"ZX482KT": (170, 150, 140)}).convert("L"), {}),
        (car.transpose(Image.Transpose.ROTATE_90), {ExifTags.Base.Orientation: 6}),
    ]
    with TiffImagePlugin.AppendingTiffWriter("a.tif", new=True) as file:
        for page, tags in pages:
            page.save(file, "TIFF", tiffinfo=tags, compression="tiff_lzw")
            file.newFrame()
    return "a.tif"


def test_every_page_is_read(run, reader, tiff):
    assert [plate.text for plate in reader.read(tiff)] == TEXTS
    row = json.loads(run("read", tiff, "--json")[1])
    assert [plate["text"] for plate in row["plates"]] == TEXTS
    assert (row["pages"], [plate["page"] for plate in row["plates"]]) == (4, [1, 3, 4])


@pytest.mark.parametrize(("command", "option"), [("redact", "--out"), ("read", "--annotate")])
def test_every_page_is_written(run, reader, tiff, command, option):
    assert run(command, tiff, option, "out")[0] == 0
    before, after = (list(images.Photo(name).decode_pages()) for name in (tiff, "out/a.tif"))
    assert [page.shape for page in after] == [(480, 640), (240, 320), (320, 480), (480, 640)]
    unchanged = [np.array_equal(*pair) for pair in zip(before, after, strict=True)]
    assert unchanged == [False, True, False, False]
    if command == "redact":
        assert reader.read("out/a.tif") == []


def test_pages_are_not_dropped_to_fit_another_format(run, tiff):
    status, _, err = run("redact", tiff, "--out", "a.jpg")
    assert status == 1 and ".tif" in err and [p.name for p in Path().iterdir()] == [tiff]


def test_a_damaged_page_is_named(reader, car):
    car.save("a.tif", save_all=True, append_images=[car])
    with pytest.raises(ImageError, match="page 2"):
        reader.read(Path("a.tif").read_bytes()[:-5000])


@pytest.mark.parametrize(("limit", "value"), [("MAX_PAGES", 1), ("MAX_SIDE", 100)])
def test_later_pages_are_held_to_the_limits(monkeypatch, car, limit, value):
    monkeypatch.setattr(images, limit, value)
    car.resize((64, 48)).save("a.tif", save_all=True, append_images=[car])
    with pytest.raises(ImageError, match="over the limit"):
        images.Photo("a.tif")


def test_drafted_labels_hold_only_the_first_pages_plates(run, tiff):
    assert "first of 4 pages" in run("data", "label", tiff, "--out", "set")[2]
    assert len(json.loads(Path("set/labels.jsonl").read_text())["plates"]) == 1


def test_an_animation_says_what_is_left_out(reader, car, caplog):
    car.save("a.gif", save_all=True, append_images=[car.rotate(5)])
    assert len(reader.read("a.gif")) == 1 and "only the first" in caplog.text
