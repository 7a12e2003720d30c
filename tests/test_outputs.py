"""No command replaces a file unasked, and none ever replaces an input."""

import json
import os
import stat
from pathlib import Path

import pytest

from alpr_tf import AlprError, PlateReader
from alpr_tf.core.files import atomic
from alpr_tf.io.outputs import check_outputs

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and pipes")
COMMANDS = {
    "redact set/a.jpg --out mine.jpg": "mine.jpg",
    "redact set --out out": "out/a.jpg",
    "read set --annotate out": "out/a.jpg",
    "evaluate set --report mine.html": "mine.html",
    "data inspect set --sheet mine.png": "mine.png",
    "data convert set --out out": "out/labels.jsonl",
    "data label set --out out": "out/labels.jsonl",
    "data synth --count 1 --out out": "out/images/000000.jpg",
}


@pytest.fixture(autouse=True)
def labelled_set(car, in_tmp):
    Path("set").mkdir()
    car.save("set/a.jpg")
    row = {"image": "a.jpg", "plates": [{"text": "AB123CD", "box": [220, 300, 420, 344]}]}
    Path("set/labels.jsonl").write_text(json.dumps(row))


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


@pytest.mark.parametrize(("command", "output"), COMMANDS.items())
def test_a_file_is_replaced_only_when_asked(run, monkeypatch, command, output):
    Path(output).parent.mkdir(parents=True, exist_ok=True)
    Path(output).write_text("mine")
    before = everything()
    with monkeypatch.context() as patch:
        patch.delattr(PlateReader, "read_many")  # The refusal comes before any work.
        status, out, err = run(*command.split())
    assert (status, out, len(err.splitlines())) == (2, "", 1) and everything() == before
    assert run(*command.split(), "--overwrite")[0] == 0
    assert Path(output).read_bytes() != b"mine"


@pytest.mark.parametrize(("command", "option"), [("redact", "--out"), ("read", "--annotate")])
def test_a_second_run_keeps_the_first_ones_photos(run, car, command, option):
    Path("tuesday").mkdir()
    car.rotate(3).save("tuesday/a.jpg")
    car.save("tuesday/0.jpg")
    assert run(command, "set", option, "out")[0] == 0
    before = everything()
    status, _, err = run(command, "tuesday", option, "out")
    assert status == 2 and "a.jpg exists" in err and everything() == before
    assert run(command, "tuesday/0.jpg", option, "out")[0] == 0


def test_a_folder_of_the_users_is_not_marked_as_ours(run, car):
    Path("album").mkdir()
    car.save("album/own.jpg")
    assert run("redact", "set", "--out", "album", "--overwrite")[0] == 0
    assert sorted(os.listdir("album")) == ["a.jpg", "own.jpg"]


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_safe_under_any_name(run, link):
    link("set/a.jpg", "alias.jpg")
    for command in ("redact set/a.jpg --out", "data inspect set --sheet"):
        status, _, err = run(*command.split(), "alias.jpg", "--overwrite")
        assert status == 2 and "is an input" in err


@posix
def test_only_a_file_is_ever_replaced():
    os.mkfifo("pipe.jpg")
    os.symlink("gone", "link.jpg")
    for name in ("pipe.jpg", "set", "set/a.jpg/b.jpg"):
        with pytest.raises(AlprError, match="file"):
            check_outputs([name], overwrite=True)
    with pytest.raises(AlprError, match="--overwrite"):
        check_outputs(["link.jpg"])


@posix
@pytest.mark.parametrize("permissions", [0o600, 0o640, 0o444])
def test_copies_of_a_photo_keep_its_permissions(run, permissions):
    os.chmod("set/a.jpg", permissions)
    run("redact", "set", "--out", "covered")
    run("read", "set", "--annotate", "drawn")
    run("data", "convert", "set", "--copy", "--out", "new")
    assert {mode(f"{folder}/a.jpg") for folder in ("covered", "drawn", "new/images")} == {
        permissions
    }


@posix
def test_a_private_file_stays_private_while_it_is_replaced():
    os.chmod("set/a.jpg", 0o600)
    with atomic(Path("set/a.jpg")) as draft:
        draft.write_text("new")
        assert mode(draft) == 0o600
    assert mode("set/a.jpg") == 0o600


@pytest.mark.parametrize(
    "value", ["[" * 100_000 + "]" * 100_000, "9" * 100_000], ids=["deep", "long"]
)
def test_absurd_coco_is_refused_in_one_line(run, value):
    Path("a.json").write_text(f'{{"images": [{{"file_name": "a.jpg"}}], "annotations": {value}}}')
    for command in ("evaluate a.json", "data convert a.json --out out"):
        status, _, err = run(*command.split())
        assert status == 2 and len(err.splitlines()) == 1 and "a.json: not a COCO file" in err
