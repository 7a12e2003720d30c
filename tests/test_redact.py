from collections import Counter
from fractions import Fraction
from itertools import cycle
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from clips import empty, encode, passing
from PIL import ExifTags, Image, ImageFilter, ImageOps
from redaction_scores import score_redaction
from scenes import plate, scene

from alpr_tf import AlprError, Redactor
from alpr_tf.data.labels import read_labels
from alpr_tf.io.images import load_image
from alpr_tf.redaction.covers import bridge
from alpr_tf.redaction.photos import GREY
from alpr_tf.redaction.search import turned

pytestmark = pytest.mark.usefixtures("in_tmp")


def files(folder="."):
    return sorted(
        p.relative_to(folder).as_posix() for p in Path(folder).rglob("[!.]*") if p.is_file()
    )


def test_the_cover_is_flat_and_the_rest_is_untouched(reader, car):
    pixels, count = Redactor(reader).redact(car)
    assert count == 1 and np.ptp(pixels[300:344, 220:420]) == 0
    assert np.array_equal(pixels[:250], np.asarray(car)[:250])


def test_illegible_plates_and_tight_crops_are_covered(reader, car):
    redactor = Redactor(reader)
    tiny = scene((1280, 720), {"AB123CD": (600, 400, 36)})
    assert np.ptp(redactor.redact(tiny)[0][400:408, 600:636]) == 0
    assert (
        np.ptp(redactor.redact(car.filter(ImageFilter.GaussianBlur(6)))[0][305:340, 230:410]) == 0
    )
    assert np.ptp(redactor.redact(plate("AB123CD", 200))[0]) == 0


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", range(0, 360, 23))
def test_a_plate_is_covered_at_any_angle(reader, car, degrees, mirrored):
    mask = Image.new("1", car.size)
    mask.paste(1, (220, 300, 420, 344))
    photo = ImageOps.mirror(car) if mirrored else car  # The plate is in the middle of its row.
    photo, mask = (i.rotate(degrees, Image.Resampling.BILINEAR, True) for i in (photo, mask))
    covered = (Redactor(reader).redact(photo)[0] == GREY).all(axis=2)
    assert covered[np.asarray(mask)].all() and covered.mean() < 0.2


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_tight_crop_is_covered(reader, degrees):
    crop = plate("AB123CD", 200).rotate(degrees, expand=True)
    assert np.ptp(Redactor(reader).redact(crop)[0]) == 0


def test_positions_in_a_turned_picture_lead_back():
    rng = np.random.default_rng(0)
    for degrees in [0, 90, 180, *rng.uniform(0, 360, 20)]:
        image = np.zeros(rng.integers(20, 90, 2), np.uint8)
        x, y = rng.integers(3, 13, 2)
        image[y : y + 4, x : x + 4] = 255
        view, back = turned(np.dstack([image, image * 0, image * 0]), degrees)
        spot = cv2.moments(cv2.subtract(view[..., 0], view[..., 1]))
        centre = [spot["m10"] / spot["m00"] + 0.5, spot["m01"] / spot["m00"] + 0.5, 1]
        assert back @ centre == pytest.approx((x + 2, y + 2), abs=0.1)


def test_files_in_which_nothing_was_covered_are_named(run, car):
    car.save("car.png")
    scene((320, 240), {}).save("wall.png")
    Path("road.mp4").write_bytes(encode(empty(2)))
    status, _, err = run("redact", "car.png", "wall.png", "road.mp4", "--out", "out")
    assert status == 0 and err.count("nothing was covered") == 2
    assert [line.split(": ")[1] for line in err.splitlines()] == ["wall.png", "road.mp4"]


def test_python_replaces_a_file_only_when_asked(reader, car):
    car.save("a.png")
    car.save("b.png")
    with pytest.raises(AlprError, match="exists"):
        Redactor(reader).redact_file("a.png", "b.png")
    assert Redactor(reader).redact_file("a.png", "b.png", overwrite=True) == 1


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
@pytest.mark.parametrize(("rotation", "shape"), [(0, Fraction(4, 1)), (90, Fraction(1, 4))])
def test_video_plays_in_the_shape_of_its_input(reader, suffix, rotation, shape):
    with av.open("in.mp4", "w") as file:
        video = file.add_stream("libx264", 10)
        video.codec_context.width, video.codec_context.height = 128, 64
        video.codec_context.sample_aspect_ratio = Fraction(2)
        video.set_display_rotation(rotation)
        file.mux(
            video.encode(av.VideoFrame.from_ndarray(np.zeros((64, 128, 3), np.uint8), "rgb24"))
        )
        file.mux(video.encode(None))
    Path("in.mp4").chmod(0o600)
    Redactor(reader).redact_file("in.mp4", f"out{suffix}")
    assert Path(f"out{suffix}").stat().st_mode == Path("in.mp4").stat().st_mode
    with av.open(f"out{suffix}") as file:
        frame, aspect = next(file.decode(video=0)), file.streams.video[0].sample_aspect_ratio
    assert (
        frame.rotation,
        Fraction(frame.width * aspect.numerator, frame.height * aspect.denominator),
    ) == (0, shape)


def test_a_sideways_video_is_covered(reader):
    Path("in.mp4").write_bytes(encode([np.rot90(frame) for frame in passing("AB123CD", 3)]))
    assert Redactor(reader).redact_file("in.mp4", "out.mp4") == 1
    with av.open("out.mp4") as out:
        for i, frame in enumerate(out.decode(video=0)):
            upright = np.rot90(frame.to_ndarray(format="gray"), -1)
            assert upright[150:181, 40 + 80 * i : 180 + 80 * i].std() < 3


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tiff", ".avif", ".heic"])
def test_nothing_but_upright_pixels_survives(run, reader, car, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "secret place"
    stored = car.transpose(Image.Transpose.ROTATE_90)
    stored.save("in.jpg", "MPO", save_all=True, append_images=[car], exif=exif, comment="secret")
    assert run("redact", "in.jpg", "--out", f"out{suffix}")[0] == 0
    assert b"secret" not in Path(f"out{suffix}").read_bytes()
    with Image.open(f"out{suffix}") as out:
        assert out.size == car.size and getattr(out, "n_frames", 1) == 1
    assert reader.read(f"out{suffix}") == []


def test_folders_are_mirrored_and_failures_are_not_copied(run, car):
    Path("in/sub").mkdir(parents=True)
    car.save("in/sub/a.png")
    Path("in/cut.png").write_bytes(Path("in/sub/a.png").read_bytes()[:2000])
    Path("in/notes.txt").write_text("AB123CD")
    Path("in/v.mp4").write_bytes(encode(passing("AB123CD")))
    Path("in/cut.mkv").write_bytes(encode(passing("AB123CD", 40), "matroska")[:20000])
    status, _, err = run("redact", "in", "--out", "out")
    assert status == 1 and len(err.splitlines()) == 2
    assert files("out") == ["sub/a.png", "v.mp4"] and len(list(Path("out").rglob("*"))) == 4
    assert run("read", "in", "--annotate", "out")[0] == 2


@pytest.mark.parametrize("out", ["a.png", "link.png", "."])
def test_the_input_is_never_overwritten(run, car, out):
    car.save("a.png")
    Path("link.png").symlink_to("a.png")
    assert run("redact", "a.png", "--out", out)[0] != 0
    assert np.array_equal(load_image("a.png", "RGB"), car)


@pytest.mark.parametrize("rotation", [0, 90])
def test_video_keeps_sound_and_covers_blinks(reader, monkeypatch, rotation):
    frames = passing("AB123CD") + empty(10)
    Path("in.mp4").write_bytes(encode(frames, rotation=rotation, sound=True))
    redactor = Redactor(reader)
    find = redactor.find

    def blinking(grey):
        boxes = find(grey)
        x = (boxes[:, 0] + boxes[:, 2]) / 2
        return boxes[(x > 140) & ((x < 205) | (x > 275))]

    monkeypatch.setattr(redactor, "find", blinking)
    redactor.redact_file("in.mp4", "out.mp4")
    with av.open("out.mp4") as out:
        assert "location" not in out.metadata
        shown = [(frame.time, frame.to_ndarray(format="gray")) for frame in out.decode(video=0)]
    assert [time for time, _ in shown] == pytest.approx(np.arange(len(frames)) / 10, abs=0.01)
    for i, (_, grey) in enumerate(shown[:12]):
        assert grey[150:181, 40 + 20 * i : 180 + 20 * i].std() < 3
    with av.open("in.mp4") as before, av.open("out.mp4") as after:
        sounds = [[bytes(packet) for packet in video.demux(audio=0)] for video in (before, after)]
    assert sounds[0] == sounds[1] and len(sounds[0]) > 10


def test_bridging_covers_any_straight_path():
    rng, times = np.random.default_rng(0), np.arange(30) / 25
    for _ in range(40):
        speed = np.tile(rng.uniform(-600, 600, 2), 2)
        truth = np.array([500, 500, 600, 525]) + speed * times[:, None]
        seen = rng.random(30) < 0.6
        seen[[5, 6, 23, 24]] = True
        covers = bridge(times, [box[None][: int(s)] for box, s in zip(truth, seen, strict=True)])
        for box, boxes in zip(truth, covers, strict=True):
            assert ((boxes[:, :2] <= box[:2] + 1) & (boxes[:, 2:] >= box[2:] - 1)).all(axis=1).any()


def test_real_tight_crops_are_covered_either_way_up(reader, data):
    redactor, total = Redactor(reader), Counter()
    for sample, turns in zip(read_labels(data / "dev" / "tight-crops"), cycle(range(4))):
        pixels, _ = redactor.redact(np.rot90(load_image(sample.image), turns))
        total.update(crops=1, covered=int((pixels == GREY).all(axis=2).mean() >= 0.95))
    assert total["covered"] >= 0.98 * total["crops"]


@pytest.mark.parametrize("name", ["openalpr", "two-row"])
def test_real_plates_are_covered(reader, data, name):
    redactor = Redactor(reader)
    total = sum((score_redaction(redactor, s) for s in read_labels(data / "dev" / name)), Counter())
    assert total["covered"] >= 0.98 * total["plates"] and total["readable"] == 0


def test_washed_out_and_foreign_plates_are_covered(reader, data):
    names = {"id-17", "id-25", "sa-7", "sa-9"}
    samples = [s for s in read_labels(data / "dev/world") if s.image.stem in names]
    assert [score_redaction(Redactor(reader), s)["hidden"] for s in samples] == [1] * 4


@pytest.mark.parametrize(("name", "angles"), [("openalpr", (45, 60, 90, 180)), ("world", (0,))])
def test_turned_and_foreign_plates_are_covered(reader, data, name, angles):
    redactor, total = Redactor(reader), Counter()
    for sample, degrees in zip(read_labels(data / "dev" / name), cycle(angles)):
        if any(label.box is not None for label in sample.plates):
            total += score_redaction(redactor, sample, degrees)
    assert total["hidden"] >= 0.98 * total["plates"] > 0 and total["readable"] == 0
