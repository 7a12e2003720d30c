"""`alpr-tf track` on files, and on streams served on loopback."""

import csv
import io
import itertools
import json
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import av
import numpy as np
import pytest
from clips import empty, encode, passing, reply, serve, standing
from PIL import Image

import alpr_tf
from alpr_tf.io.urls import without_secrets
from alpr_tf.video import live, opening
from alpr_tf.video.interlace import without_combs
from alpr_tf.video.sources import Video

pytestmark = pytest.mark.usefixtures("in_tmp")
FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(scope="module")
def two_cars():
    return passing("AB123CD") + empty(25) + passing("XY987KM") + empty(10)


def rows(output):
    return [json.loads(line) for line in output.splitlines()]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_file_gives_one_event_a_vehicle(run, two_cars, rotation):
    Path("a: b.mp4").write_bytes(encode(two_cars, rotation=rotation))
    status, out, err = run("track", "a: b.mp4", "--json")
    assert (status, err) == (0, "")
    assert [(e["text"], e["first_seen"], e["last_seen"]) for e in rows(out)] == [
        ("AB123CD", 0, 1.1),
        ("XY987KM", 3.7, 4.8),
    ]


def test_timestamps_that_jump_back(run):
    parts = passing("AB123CD") + empty(28), passing("XY987KM")
    Path("v.ts").write_bytes(encode(parts[0], "mpegts", start=50) + encode(parts[1], "mpegts"))
    assert [e["first_seen"] for e in rows(run("track", "v.ts", "--json")[1])] == [0, 4]


def test_csv_watch_snapshots_and_annotation(run, two_cars, reader):
    Path("v.mp4").write_bytes(encode(two_cars))
    Path("list.txt").write_text("ab-123-cd, =Anna\n")
    options = "--csv --watch list.txt --snapshots shots --annotate out.mp4"
    first, second = csv.DictReader(io.StringIO(run("track", "v.mp4", *options.split())[1]))
    assert (first["watch_match"], first["watch_note"], second["watch_match"]) == (
        "exact",
        "'=Anna",
        "",
    )
    assert reader.read(Image.open(second["snapshot"]))[0].text == "XY987KM"
    with av.open("out.mp4") as video:
        frames = [frame.to_ndarray(format="rgb24").astype(int) for frame in video.decode()]
    assert len(frames) == len(two_cars) and (frames[5][..., 1] - frames[5][..., 0]).max() > 100
    assert run("track", "v.mp4", "--annotate", "./v.mp4")[0] == 2


def test_a_truncated_file_gives_the_events_so_far(run, two_cars):
    content = encode(two_cars, "matroska")
    Path("v.mkv").write_bytes(content[: len(content) * 6 // 10])
    status, out, err = run("track", "v.mkv", "--json")
    assert status == 1 and rows(out)[0]["text"] == "AB123CD" and "cut off" in err


@pytest.mark.parametrize("name", ["gone.mp4", "empty.mp4", "notes.txt", "."])
def test_what_is_no_video(run, name):
    Path("empty.mp4").touch()
    Path("notes.txt").write_text("some notes\n" * 500)
    status, out, err = run("track", name, "--json")
    assert (status, out) == (1, "") and err.startswith(f"alpr-tf: {name}: ")


def test_a_file_over_http_ends(two_cars):
    content = encode(two_cars, "matroska")
    with serve(lambda r, _: reply(r, body=content, Content_Length=len(content))) as host:
        assert [e.text for e in alpr_tf.track(f"http://{host}/v.mkv")] == ["AB123CD", "XY987KM"]


def camera(request, frames, hold=0.0):
    """Motion JPEG at 25 frames a second, then silence for `hold` seconds."""
    reply(request, Content_Type="multipart/x-mixed-replace; boundary=frame")
    for frame in frames:
        picture = io.BytesIO()
        Image.fromarray(frame).save(picture, "JPEG")
        head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {picture.tell()}\r\n\r\n"
        request.wfile.write(head.encode() + picture.getvalue() + b"\r\n")
        time.sleep(0.04)
    time.sleep(hold)


def test_reconnects_after_refusal_and_silence(monkeypatch, caplog):
    monkeypatch.setattr(opening, "SILENCE_SECONDS", 2.0)
    monkeypatch.setattr(live, "FIRST_PAUSE", 0.05)

    def respond(request, number):
        if number < 2:
            return reply(request, 503)
        camera(
            request, standing("AB123CD" if number < 4 else "XY987KM", 50), hold=30 * (number == 2)
        )

    stop = threading.Event()
    timer = threading.Timer(60, stop.set)
    timer.start()
    with serve(respond) as host:
        events = alpr_tf.track(f"http://admin:hunter2@{host}/?key=hunter2", stop=stop)
        first, second = itertools.islice(events, 2)
        events.close()
    timer.cancel()
    assert (first.text, second.text) == ("AB123CD", "XY987KM") and first.id != second.id
    assert first.first_seen < second.first_seen
    assert first.first_seen_utc <= first.last_seen_utc < second.first_seen_utc <= datetime.now(UTC)
    assert "again" in caplog.text and "hunter2" not in caplog.text


def test_a_slow_reader_gets_the_newest_frames():
    sent = threading.Event()

    def respond(request, _):
        camera(request, empty(100))
        sent.set()
        time.sleep(10)

    with serve(respond) as host:
        frames = live.live_frames(lambda: Video(f"http://{host}/"), None, threading.Event())
        next(filter(None, frames))
        assert sent.wait(60)
        assert next(filter(None, frames)).time > 1.5
        frames.close()


def test_motion_jpeg_is_timed_by_arrival():
    def slowly():
        for i, frame in enumerate(empty(80)):
            time.sleep(0.2 * (i > 60))
            yield frame

    with serve(lambda request, _: camera(request, slowly(), hold=5)) as host:
        frames = live.live_frames(lambda: Video(f"http://{host}/"), None, threading.Event())
        first = next(filter(None, frames))
        last = next(f for f in frames if f and (f.utc - first.utc).total_seconds() > 3.5)
        frames.close()
    assert last.time - first.time == pytest.approx((last.utc - first.utc).total_seconds(), abs=0.2)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_still_gives_the_events(number, monkeypatch):
    posts, shown, crossing = [], threading.Event(), passing("AB123CD", 30)

    def respond(request, _):
        if request.command == "POST":
            posts.append(json.loads(request.rfile.read(int(request.headers["Content-Length"]))))
            return reply(request)
        threading.Timer(2.5, shown.set).start()
        camera(request, itertools.cycle(crossing))

    with serve(respond) as host:
        monkeypatch.setenv("STATE_DIRECTORY", "state")
        monkeypatch.setenv("ALPR_TF_SOURCE", f"http://{host}/")
        command = [
            sys.executable,
            "-m",
            "alpr_tf",
            "track",
            "--json",
            "--webhook",
            f"http://{host}/",
        ]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            assert shown.wait(60)
            process.send_signal(number)
            out, err = process.communicate(timeout=60)
    assert (process.returncode, err) == (0, b"")
    assert [e["text"] for e in rows(out)] == ["AB123CD"] and posts == rows(out)


def test_a_wrong_password_is_reported_and_never_shown(run, capsys):
    with serve(lambda request, _: reply(request, 401)) as host:
        url = f"http://admin:hunter2@{host}/live?pwd=hunter2"
        status, out, err = run("track", url)
    assert status == 1 and "401" in err and "hunter2" not in out + err
    with pytest.raises(SystemExit):
        run("track", "v.mp4", url)
    assert "hunter2" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("rtsp://me:p@ss@camera:554/main", "rtsp://camera:554"),
        ("rtsp://camera/user=me&password=pass", "rtsp://camera"),
        ("rtsp://me:pa/ss@camera/main", "rtsp://..."),
        ("http://camera/?password=p@ss", "http://..."),
        ("videos/gate.mp4", "videos/gate.mp4"),
        ("http/gate@2x.mp4", "http/gate@2x.mp4"),
        ("C:\\videos\\gate@2x.mp4", "C:\\videos\\gate@2x.mp4"),
        ("unrecognized arguments: gate@2x.mp4", "unrecognized arguments: gate@2x.mp4"),
    ],
)
def test_without_secrets(url, shown):
    assert without_secrets(url) == shown


@pytest.mark.parametrize(
    "url",
    [
        "rtsp:/admin:hunter2@camera/main",
        "rtsp//admin:hunter2@camera/main",
        "rtsp;//admin:hunter2@camera",
        "rtsp:\\\\admin:hunter2@camera",
        "rtsp:admin:hunter2@camera",
        "rtsp://admin:hunter2/main",
        " rtsp://admin:hunter2@camera",
        "rtsp ://admin:hunter2@camera",
        "rtps://admin:hunter2@camera",
        "://admin:hunter2@camera",
        "admin:hunter2@camera:554/main",
        "admin:hunter2@http://camera",
        "camera/user=admin&password=hunter2",
        "camera:8080/video?loginpwd=hunter2",
    ],
)
def test_a_mistyped_url_shows_no_password(url):
    assert "hunter2" not in without_secrets(url)


def test_a_mistyped_url_is_named_as_such(run):
    status, _, err = run("track", "rtsp:/admin:hunter2@camera/main")
    assert status == 1 and "mistyped URL" in err and "hunter2" not in err


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("parked-light-goes-off.mp4", []),
        ("parked-lorry-passes.mp4", []),
        ("interlaced.mp4", []),
        ("van-phone.mp4", []),
        ("sideways.mp4", ["--rotate", "90"]),
    ],
)
def test_one_sure_event(run, name, options):
    (event,) = rows(run("track", str(FIXTURES / name), "--json", *options)[1])
    assert event["text"] == "ZX482KT" and event["confidence"] >= 0.9 and event["id"]


def test_a_plate_behind_a_post_gives_no_sure_half(run):
    events = rows(run("track", str(FIXTURES / "hidden-by-post.mp4"), "--json")[1])
    assert events and all(event["confidence"] < 0.9 for event in events)


def test_interlacing_that_is_not_flagged(run):
    fields = passing("AB123CD", 24)
    frames = [even.copy() for even in fields[::2]]
    for frame, odd in zip(frames, fields[1::2], strict=True):
        frame[1::2] = odd[1::2]
    Path("v.mp4").write_bytes(encode(frames))
    (event,) = rows(run("track", "v.mp4", "--json")[1])
    assert (event["text"], event["frames"]) == ("AB123CD", 12)


def test_progressive_pictures_are_left_alone(car):
    pixels = np.asarray(car)
    assert without_combs(pixels) is pixels


def test_combs_are_removed_at_any_size_and_place():
    rng = np.random.default_rng(0)
    for _ in range(150):
        height, width = rng.integers(128, 300, 2) * rng.choice([(1, 1), (1, 8), (5, 1)])
        pixels = np.full((height, width, 3)[: rng.integers(2, 4)], 100, np.uint8)
        y, x = rng.choice([0, height // 4 * 2, (height - 40) // 2 * 2]), rng.choice([0, width - 40])
        pixels[y + 1 : y + 38 : 2, x : x + 40] = 220
        mended = without_combs(pixels)
        assert mended.shape == pixels.shape and (mended == 220).sum() < (pixels == 220).sum() / 4


def test_a_mirrored_camera_on_its_side(run, reader):
    frames = [np.rot90(frame[:, ::-1]) for frame in passing("AB123CD")]
    Path("v.mp4").write_bytes(encode(frames))
    options = "--json --rotate 90 --flip horizontal --snapshots shots --annotate out.mp4"
    (event,) = rows(run("track", "v.mp4", *options.split())[1])
    assert event["text"] == reader.read(event["snapshot"])[0].text == "AB123CD"
    with closing(Video("out.mp4")) as annotated:
        assert next(annotated.frames()).rgb().shape == (320, 480, 3)


def test_no_file_is_replaced_unasked(run):
    Path("v.mp4").write_bytes(encode(passing("AB123CD")))
    Path("mine.mp4").write_text("mine")
    assert run("track", "v.mp4", "--annotate", "mine.mp4")[:2] == (2, "")
    assert run("track", "v.mp4", "--snapshots", "mine.mp4")[:2] == (2, "")
    assert run("track", "v.mp4", "--annotate", "v.mp4", "--overwrite")[0] == 2
    assert Path("mine.mp4").read_text() == "mine"
    status, table, _ = run("track", "v.mp4", "--annotate", "mine.mp4", "--overwrite")
    assert status == 0 and "AB123CD" in table.replace(" ", "")
    assert Path("mine.mp4").stat().st_size > 1000


def test_toll_gate(data):
    events = alpr_tf.track(data / "dev/toll.mp4")
    assert [event.text for event in events] == ["34A36837", "34A23126", "89C20339"]
