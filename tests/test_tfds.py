import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from label_sets import PLATES
from tfds_fixtures import CCPD, DATASETS, WRITERS

import alpr_tf
from alpr_tf.core.scripts import WORLD_CHARACTERS
from alpr_tf.data.labels import read_labels
from alpr_tf.families.loading import build_model
from alpr_tf.families.spotter.config import SpotterConfig
from alpr_tf.io.images import load_image

tfds = pytest.importorskip("tensorflow_datasets")

from alpr_tf.pipelines.tfds import Openalpr, unpack  # noqa: E402

SPLITS = {
    "aolp": {"ac": 3},
    "ccpd": {"train": 3, "validation": 1, "test": 1},
    "chars74k": {"train": 6, "validation": 3},
    "openalpr": {"eu": 3},
    "pku_data": {"g3": 3},
    "synthetic_characters/tiny": {"train": 70, "validation": 7},
    "synthetic_plates/tiny": {"train": 40, "validation": 4},
}


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    for name in WRITERS:
        shutil.copytree(DATASETS / name / "dummy_data", folder / name)
    return folder


@pytest.fixture(scope="module")
def load(manual, tmp_path_factory):
    return partial(load_from, manual, tmp_path_factory.mktemp("built"))


def load_from(manual, built, name, **options):
    config = {"download_config": tfds.download.DownloadConfig(manual_dir=manual)}
    return tfds.load(name, data_dir=built, download_and_prepare_kwargs=config, **options)


def rows(samples):
    def listed(points):
        return None if points is None else points.round(1).tolist()

    return sorted(
        str([(p.text, listed(p.box), listed(p.corners), p.rows) for p in s.plates]) for s in samples
    )


@pytest.mark.parametrize("name", SPLITS)
def test_splits(load, name):
    assert {split: len(dataset) for split, dataset in load(name).items()} == SPLITS[name]


@pytest.mark.parametrize("name", ["aolp", "ccpd", "openalpr", "pku_data"])
def test_labels_and_photos_come_back_unchanged(load, manual, name, tmp_path):
    dataset = load(name, split="all", decoders={"image": tfds.decode.SkipDecoding()})
    unpacked, original = read_labels(unpack(dataset, tmp_path)), read_labels(manual / name)
    assert rows(unpacked) == rows(original)
    assert {s.image.read_bytes() for s in unpacked} == {s.image.read_bytes() for s in original}


def test_photos_without_plates(manual, tmp_path):
    shutil.copytree(manual / "pku_data/images/G3/G3", tmp_path / "manual" / "ccpd_np")
    dataset = load_from(tmp_path / "manual", tmp_path / "built", "ccpd", split="train")
    assert [s.plates for s in read_labels(unpack(dataset, tmp_path / "set"))] == [()] * 3


def test_features(load):
    (example,) = load("ccpd", split="test").as_numpy_iterator()
    assert (example["image"].shape, example["subset"]) == ((240, 320, 3), b"green")
    assert example["plates"]["text"][0].decode() == [*CCPD][-1]
    assert example["plates"]["box"].tolist() == [[80, 100, 230, 133]]
    labels = {
        (e["label"], e["character"]) for e in load("chars74k", split="train").as_numpy_iterator()
    }
    assert labels == {(7, b"7"), (10, b"A"), (36, b"a")}


@pytest.mark.parametrize("name", ["synthetic_plates", "synthetic_characters"])
def test_rendered_sets_still_hold_their_fixture(load, manual, name):
    """If not, raise the builder's VERSION, and run `python tests/tfds_fixtures.py`."""
    images = [e["image"] for e in load(f"{name}/tiny", split="train").as_numpy_iterator()]
    greys = [load_image(image).astype(int) for image in images]
    for grey in (load_image(sample.image) for sample in read_labels(manual / name)):
        assert any(g.shape == grey.shape and np.abs(g - grey).mean() < 5 for g in greys)


def test_plate_sets_feed_fit(load, tmp_path):
    names = [name for name in SPLITS if "char" not in name]
    folders = [unpack(load(name, split="all"), tmp_path / name) for name in names]
    model = build_model(SpotterConfig(WORLD_CHARACTERS, (4,) * 4, reader_filters=(4, 4, 4, 8)))
    model.compile_default(False)
    history = model.fit(alpr_tf.load_dataset(folders, model), steps_per_epoch=2, verbose=0).history
    assert history["text_loss"][0] > 0 and history["score_loss"][0] > 0


def test_character_sets_feed_fit(load, tmp_path):
    names = [name for name in SPLITS if "char" in name]
    folders = [unpack(load(name, split="train"), tmp_path / name) for name in names]
    classes = sorted({folder.name for parent in folders for folder in parent.iterdir()})
    assert {"A", "small-a", "background"} < {*classes}
    model = alpr_tf.create_model("mlp3", pretrained=False, classes=classes)
    assert model.fit(alpr_tf.load_dataset(folders, model), verbose=0).history["loss"][0] > 0


def test_unpack_replaces_nothing(load, manual, tmp_path):
    with pytest.raises(alpr_tf.AlprError, match="new or empty"):
        unpack(load("aolp", split="ac"), manual)
    with pytest.raises(alpr_tf.AlprError, match="one split"):
        unpack(load("aolp"), tmp_path)


def test_a_missing_set_gives_its_instructions(manual, tmp_path):
    with pytest.raises(alpr_tf.LabelError, match=r"holds no aolp\. Apply to its authors"):
        load_from(manual / "ccpd", tmp_path, "aolp")


def test_downloads_without_a_manual_folder(manual, tmp_path, monkeypatch):
    shutil.make_archive(tmp_path / "master", "zip", manual, "openalpr")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(Openalpr, "URL", f"http://127.0.0.1:{server.server_port}/master.zip")
        try:
            dataset = load_from(tmp_path / "none", tmp_path / "built", "openalpr", split="eu")
        finally:
            server.shutdown()
    texts = {example["plates"]["text"][0].decode() for example in dataset.as_numpy_iterator()}
    assert texts == {text for text, _ in PLATES.values()}


def test_tfds_build(manual, tmp_path):
    if not all(map(find_spec, ("apache_beam", "mlcroissant"))):
        pytest.skip("the tfds command needs all of the tfds extra")
    folders = sorted(file.parent.name for file in DATASETS.glob("*/*_dataset_builder.py"))
    assert folders == sorted(WRITERS) and not list(DATASETS.rglob("__init__.py"))
    command = [Path(sys.executable).with_name("tfds"), "build", *folders, "--data_dir", tmp_path]
    command += ["--manual_dir", manual, "--max_examples_per_split", "3"]
    subprocess.run(command, cwd=DATASETS, check=True, env=os.environ | {"NO_GCE_CHECK": "true"})
    for name, splits in SPLITS.items():
        built = tfds.builder(name, data_dir=tmp_path).as_dataset()
        assert {s: len(d) for s, d in built.items()} == {s: min(n, 3) for s, n in splits.items()}
