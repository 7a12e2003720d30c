"""The Beam pipeline gives what `read` gives, in two real processes."""

import json
import subprocess
import sys

import pytest
from scenes import scene

beam = pytest.importorskip("apache_beam")

import pyarrow.parquet  # noqa: E402

from alpr_tf.inference.beam import PlateHandler  # noqa: E402
from alpr_tf.inference.beam_pipeline import main  # noqa: E402

IN_PROCESS = ["--runner=FnApiRunner"]


@pytest.fixture(scope="module")
def archive(tmp_path_factory, reader):
    """A pattern, and the results of the photos that it matches."""
    folder = tmp_path_factory.mktemp("archive")
    (folder / "día").mkdir()
    photos = [folder / ("día" if i % 2 else "") / f"{i}.jpg" for i in range(70)]
    for i, photo in enumerate(photos):
        scene((320, 240), {f"AB{200 + i}CD": (60, 100, 200)} if i < 4 else {}).save(photo)
    (folder / "notes.jpg").write_text("text")
    (folder / "empty.jpg").touch()
    return f"{folder}/**.jpg", by_source(result.to_dict() for result in reader.read_many(photos))


def by_source(rows):
    return sorted(rows, key=lambda row: row["source"])


def lines(folder, name):
    files = folder.glob(f"{name}-*.jsonl")
    return by_source(json.loads(line) for f in files for line in f.read_bytes().splitlines())


def test_two_processes_write_json_lines(archive, tmp_path):
    pattern, wanted = archive
    command = [sys.executable, "-m", "alpr_tf.inference.beam_pipeline", pattern, "--out", tmp_path]
    done = subprocess.run([*command, "--direct_num_workers=2"], capture_output=True, timeout=300)
    assert done.returncode == 1 and b"unreadable" in done.stderr
    assert lines(tmp_path, "plates") == wanted and any(row["plates"] for row in wanted)
    assert len(list(tmp_path.glob("plates-*"))) == 2
    assert [row["error"] for row in lines(tmp_path, "unreadable")] == ["empty file", "not an image"]


def test_parquet_from_one_load(archive, tmp_path, monkeypatch):
    (pattern, wanted), loads, load = archive, [], PlateHandler.load_model
    monkeypatch.setattr(PlateHandler, "load_model", lambda self: loads.append(1) or load(self))
    assert main([pattern, "--out", str(tmp_path), "--format=parquet", *IN_PROCESS]) == 1
    table = pyarrow.parquet.read_table(list(tmp_path.glob("plates-*.parquet")))
    rows = by_source(table.to_pylist())
    for row in rows:
        row["plates"] = [{k: v for k, v in p.items() if v is not None} for p in row["plates"]]
    assert rows == wanted
    assert len(loads) == 1


def test_a_remote_store(car, reader, tmp_path, monkeypatch):
    car.save(tmp_path / "car.jpg")
    store = "alpr_tf.inference.beam.FileSystems.open"
    monkeypatch.setattr(
        store, lambda path, **_: (tmp_path / path.removeprefix("mock://")).open("rb")
    )
    found, lost = PlateHandler().run_inference(["mock://car.jpg", "mock://lost.jpg"], reader)
    assert (found["source"], found["plates"][0]["text"]) == ("mock://car.jpg", "AB123CD")
    assert "can't be fetched" in lost["error"]


def test_refusals(archive, tmp_path, capsys):
    (tmp_path / "plates-00000-of-00001.jsonl").write_text("mine")
    for arguments, message in (
        ([archive[0]], "earlier run"),
        ([f"{tmp_path}/*.png"], "no file matches"),
        ([archive[0], "--model=nothing"], "neither a shipped model"),
    ):
        assert main([*arguments, "--out", str(tmp_path)]) == 2
        assert message in capsys.readouterr().err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
