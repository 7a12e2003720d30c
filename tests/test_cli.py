import csv
import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from alpr_tf import Plate
from alpr_tf.inference.drawing import draw_plates

COMMAND = [sys.executable, "-m", "alpr_tf"]
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and file names")


@pytest.fixture(autouse=True)
def photos(car, in_tmp):
    Path("in/停车 场").mkdir(parents=True)
    car.save("in/A.JPG")
    car.save("in/停车 场/b.webp")
    Image.new("RGB", (320, 240), "grey").save("in/wall.png")
    Path("in/notes.txt").write_text("notes")
    Path("in/._A.JPG").write_text("a Mac's leftovers")


def rows(output):
    return [json.loads(line) for line in output.splitlines()]


def pictures(folder):
    return sorted(p.relative_to(folder).as_posix() for p in Path(folder).rglob("[!.]*.*"))


def test_json_walks_folders_in_order(run):
    status, out, err = run("read", "in", "--json")
    assert (status, err) == (0, "")
    first, wall, last = rows(out)
    assert [Path(r["source"]).name for r in (first, wall, last)] == ["A.JPG", "wall.png", "b.webp"]
    assert (first["width"], first["height"], wall["plates"]) == (640, 480, [])
    assert set(first["plates"][0]) == {"text", "formatted", "confidence", "box", "corners"}
    assert first["plates"][0]["text"] == last["plates"][0]["text"] == "AB123CD"


def test_table(run):
    header, first, wall, _ = run("read", "in")[1].splitlines()
    assert first.replace(" ", "").startswith("AB123CD") and wall.startswith("(no plate)")
    assert header.index("SOURCE") == first.index("in") == wall.index("in")


def test_bad_files_stop_nothing(run):
    Path("cut.jpg").write_bytes(Path("in/A.JPG").read_bytes()[:3000])
    Path("empty.jpg").touch()
    status, out, err = run(
        "read", "in/notes.txt", "cut.jpg", "empty.jpg", "x", "in/A.JPG", "--json"
    )
    *bad, good = rows(out)
    assert status == 1 and good["plates"] and len(err.splitlines()) == 4
    assert bad[0] == {"source": "in/notes.txt", "error": "not an image"}
    assert "truncated" in bad[1]["error"] and "empty" in bad[2]["error"]


def test_a_folder_without_photos_is_reported(run):
    Path("none").mkdir()
    assert run("read", "none", "--json") == (1, "", "alpr-tf: none: no photos in this folder\n")


def test_csv_keeps_names_as_text(run, car):
    car.save("=1+1,x.jpg")
    table = list(csv.DictReader(io.StringIO(run("read", "=1+1,x.jpg", "in/notes.txt", "--csv")[1])))
    assert [(row["source"], row["text"], row["error"]) for row in table] == [
        ("'=1+1,x.jpg", "AB123CD", ""),
        ("in/notes.txt", "", "not an image"),
    ]


@posix
def test_odd_names_and_links(car):
    car.save(os.fsdecode(b"in/caf\xe9\x1b[2J.jpg"))
    os.symlink("..", "in/停车 场/up")
    os.mkfifo("in/pipe.jpg")
    done = subprocess.run([*COMMAND, "read", "in", "--json"], capture_output=True, check=True)
    assert done.stderr == b""
    assert [Path(row["source"]).exists() for row in rows(done.stdout.decode())] == [True] * 4
    assert b"\x1b" not in subprocess.check_output([*COMMAND, "read", "in"])


def test_annotate_mirrors_folders_and_is_never_read_back(run, car):
    for again in ([], ["--overwrite"]):
        status, out, _ = run("read", "in", "--annotate", "in/out", "--json", *again)
        assert (status, len(rows(out))) == (0, 3)
    assert pictures("in/out") == ["A.JPG", "wall.png", "停车 场/b.webp.jpg"]
    assert len(rows(run("read", "in", "--json")[1])) == 3
    assert np.abs(np.asarray(Image.open("in/out/A.JPG"), int) - car).max() > 100


def test_annotate_keeps_namesakes_apart(run, car):
    Path("other").mkdir()
    car.save("other/A.JPG")
    assert run("read", "in/A.JPG", "other/A.JPG", "--annotate", "out")[0] == 0
    assert pictures("out") == ["in/A.JPG", "other/A.JPG"]


@pytest.mark.parametrize("target", ["in", ".", "in/停车 场", "in/A.JPG"])
def test_annotate_never_writes_among_photos(run, target):
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    status, _, err = run("read", "in", "--annotate", target)
    assert status == 2 and "annotate" in err
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before


def test_chinese_captions_are_glyphs_not_boxes():
    def drawn(text):
        plate = Plate(text, 0.9, (9, 60, 90, 80), ((9, 60), (90, 60), (90, 80), (9, 80)))
        return draw_plates(np.zeros((100, 300, 3), np.uint8), [plate]).tobytes()

    assert len({drawn("皖A1"), drawn("沪A1"), drawn("藏A1")}) == 3


@pytest.mark.parametrize("arguments", [["--model", "nope"], ["--threads", "0"]])
def test_wrong_usage(run, arguments):
    status, out, err = run("read", "in", *arguments)
    assert (status, out) == (2, "") and arguments[1] in err


@posix
@pytest.mark.parametrize("status", [141, 130])
def test_closed_pipe_and_ctrl_c_end_quietly(status):
    with subprocess.Popen(
        [*COMMAND, "read", "--json", *["in/A.JPG"] * 5000],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert b"AB123CD" in process.stdout.readline()
        if status == 141:
            process.stdout.close()
        else:
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        assert (process.stderr.read(), process.wait()) == (b"", status)


@posix
def test_progress_bar_on_a_terminal():
    import termios

    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    subprocess.run([*COMMAND, "read", "in"], stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    assert b"0/3" in os.read(ours, 4096)


def test_evaluate(run):
    labels = [
        {"image": "A.JPG", "subset": "a", "plates": [{"text": "ab-123 cd"}]},
        {"image": "gone.jpg", "subset": "b", "plates": [{"text": "X1"}]},
    ]
    Path("in/labels.jsonl").write_text("\n".join(map(json.dumps, labels)))
    status, out, err = run("evaluate", "in", "--json")
    assert status == 1 and "labels.jsonl:2" in err
    assert {name: s["exact"] for name, s in json.loads(out).items()} == {
        "a": 100,
        "b": 0,
        "all": 50,
    }
    assert run("evaluate", "in")[1].splitlines()[-1].split()[:4] == ["all", "2", "2", "50.0"]


def test_models(run):
    assert run("models")[1].splitlines()[1].startswith("spotter")
    assert rows(run("models", "--json")[1])[0]["name"] == "spotter"


def test_a_url_is_refused_without_its_password(run):
    status, out, err = run("read", "rtsp://me:hunter2@camera/main", "--json")
    assert (status, out) == (2, "") and "only track" in err and "hunter2" not in err
