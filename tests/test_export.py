"""Every format against `read`, and the ways in which an export is refused."""

import json
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import keras
import numpy as np
import onnxruntime
import pytest
import tensorflow as tf
from keras import ops
from PIL import Image, ImageDraw
from scenes import plate, scene
from test_text_layouts import RULES, SETTLED, fits, probabilities

import alpr_tf
from alpr_tf.core import ctc, resample
from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.geometry import UNIT, homography, project
from alpr_tf.core.perspective import through_unit_square
from alpr_tf.core.presets import SHIPPED
from alpr_tf.exporters.checks import Check, as_plates
from alpr_tf.exporters.destinations import publish_version
from alpr_tf.exporters.onnx import run_onnx
from alpr_tf.exporters.savedmodel import Served
from alpr_tf.families.loading import build_model
from alpr_tf.families.registry import open_preset
from alpr_tf.graph_ops import resampling, texts
from alpr_tf.io.fonts import bundled_fonts, sized_font

PHOTOS = Path(__file__).parent / "fixtures" / "photos"
EXAMPLES = Path(__file__).parents[1] / "examples"
ALONE = "import runpy, sys; sys.modules.update(alpr_tf=None, tensorflow=None); del sys.argv[0];"


def example(name, *arguments):
    """An example's output, with neither this package nor TensorFlow to import."""
    code = f"{ALONE} runpy.run_path(sys.argv[0], run_name='__main__')"
    command = [sys.executable, "-c", code, EXAMPLES / name, *arguments]
    return subprocess.check_output(command, text=True).split()


@pytest.fixture(scope="module")
def letter(tmp_path_factory):
    """Blue on yellow, and larger than a classifier's fast path keeps."""
    image = Image.new("RGB", (400, 500), "yellow")
    ImageDraw.Draw(image).text((70, 40), "K", "blue", sized_font(bundled_fonts()[2], 360))
    file = tmp_path_factory.mktemp("letter") / "k.png"
    image.save(file)
    return file


def test_twins_of_the_fast_path(car):
    rng, grey = np.random.default_rng(0), np.asarray(car.convert("L"))[:-1, :-1]
    for width in (30, 150, 400, 900):
        corners = (UNIT + rng.normal(0, 0.04, (4, 2)) - 0.5) * (width, width / 4) + (320, 322)
        corners, points = corners.astype(np.float32), rng.random((5, 2), np.float32)
        wanted = project(points, homography(UNIT, corners))
        np.testing.assert_allclose(through_unit_square(points, corners, ops), wanted, atol=0.01)
        crop = resampling.crop_plate(tf.constant(grey[..., None]), tf.constant(corners))
        assert np.abs(crop[..., 0].numpy() - resample.crop_plate(grey, corners)).mean() < 1
    for size in ((64, 32), (288, 256), (960, 704)):
        small, back = resampling.shrink(tf.constant(grey[..., None]), tf.constant(size, tf.float32))
        wanted, wanted_back = resample.shrink(grey, size)
        np.testing.assert_allclose(small[..., 0], wanted, atol=2)
        np.testing.assert_allclose(back, wanted_back, rtol=1e-6)
    for steps in (1, 2, 7, 20, 40):
        for blank in (0, 30):
            odds = ctc.softmax(np.float32(rng.normal(0, 4, (steps, 4)) + np.eye(4)[0] * blank))
            path = odds.argmax(axis=1)
            wanted, tensor = path[ctc.emissions(path)], tf.constant(path, tf.int32)
            classes = texts.at_starts(tensor, tensor)
            assert np.trim_zeros(classes.numpy()).tolist() == wanted.tolist()
            probability = float(texts.text_probability(tf.constant(odds), classes))
            assert probability == pytest.approx(ctc.text_probability(odds, wanted), rel=1e-3)


def test_a_graph_settles_texts_as_numpy_does():
    for positions, text in SETTLED:
        odds = probabilities(*positions)
        path = RULES.likeliest_path(tf.constant(odds), texts.GRAPH_OPS)
        assert path.numpy().tolist() == RULES.likeliest_path(odds).tolist()
        assert bool(RULES.fits_padded(texts.at_starts(path, path), texts.GRAPH_OPS)) == fits(text)


def test_spotter_as_onnx(car, reader, tmp_path):
    file = alpr_tf.export("spotter", tmp_path / "spotter.onnx", format="onnx")
    assert file.stat().st_size < 2.5 * open_preset("spotter").weights.stat().st_size
    car.save(tmp_path / "car.jpg")
    assert example("read_onnx.py", file, tmp_path / "car.jpg")[0] == "AB123CD"
    session = onnxruntime.InferenceSession(file)
    spell = Alphabet(session.get_modelmeta().custom_metadata_map["alphabet"]).decode
    two = scene((1600, 900), {"AB123CD": (100, 100, 600), "KL456MN": (1100, 600, 200)})
    for image in (
        two,
        plate("AB123CD", 200).convert("L"),
        Image.new("RGB", (1, 1)),
        scene((300, 700), {}),
    ):
        rows = run_onnx(session, np.atleast_3d(image))
        plates = as_plates(list(map(spell, rows["classes"])), rows)
        assert {p.text for p in plates} == {p.text for p in reader.read(image)}
    for name, gaps, partial in (
        ("district-gap", [2, 3], False),
        ("cut-by-edge", [2], True),
        ("small-in-4k", [], False),
    ):
        rows = run_onnx(session, np.asarray(Image.open(PHOTOS / f"{name}.jpg")))
        assert (np.flatnonzero(rows["gaps"][0]).tolist(), rows["partial"][0]) == (gaps, partial)
        assert (rows["confidence"][0] < 0.9) == partial


def test_spotter_as_litert(car, run, tmp_path):
    file = tmp_path / "lite" / "model.tflite"
    command = "export", "spotter", "--format", "litert", "--out", str(file.parent)
    assert run(*command)[:2] == (0, f"{file}\n")
    car.save(tmp_path / "car.jpg")
    assert example("read_litert.py", file, tmp_path / "car.jpg")[0] == "AB123CD"
    status, _, error = run(*command)
    assert status == 2 and "--overwrite" in error
    assert run(*command, "--overwrite")[0] == 0
    assert sorted(path.name for path in file.parent.iterdir()) == ["model.json", "model.tflite"]


@pytest.mark.parametrize(("format", "name"), [("litert", "m.tflite"), ("onnx", "m.onnx")])
def test_classifier_files(letter, tmp_path, format, name):
    file = alpr_tf.export("cnn6", tmp_path / name, format=format)
    assert example(f"read_{format}.py", file, letter)[0] == "K"


def test_a_live_classifier_as_litert(tmp_path):
    model = alpr_tf.create_model("mlp3", classes=["A", "Ö", "background"])
    file = alpr_tf.export(model, tmp_path, format="litert")
    assert json.loads(file.with_suffix(".json").read_text("utf-8"))["classes"][1] == "Ö"


@pytest.mark.parametrize("xla", [False, True])
def test_classifier_as_savedmodel(letter, tmp_path, xla):
    (tmp_path / "7").mkdir()
    version = alpr_tf.export("cnn6", tmp_path, xla=xla)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["7", version.name] == ["7", "8"]
    graph = tf.compat.v1.saved_model.load(
        tf.compat.v1.Session(graph=tf.Graph()), ["serve"], str(version)
    ).graph_def
    assert any("_XlaMustCompile" in f.attr for f in graph.library.function) == xla
    with Served(version) as served:
        outputs = served(image_bytes=[letter.read_bytes(), b""])
    wanted = alpr_tf.CharacterClassifier("cnn6", runtime="keras").classify(letter)
    assert set(outputs) == {"valid", "label", "confidence", "probabilities"}
    assert outputs["valid"].tolist() == [True, False]
    assert outputs["label"].tolist() == [wanted.label.encode(), b""]
    assert outputs["confidence"].tolist() == pytest.approx([wanted.confidence, 0], abs=0.02)


@pytest.mark.parametrize("name", ["joint_small", "detector_small"])
def test_the_first_papers_models(car, tmp_path, name):
    """Untrained, with no threshold, so that there are plates to compare."""
    keras.utils.set_random_seed(0)
    config = replace(open_preset(name).config, score_threshold=0.0, test_sides=(64,), proposals=8)
    model = build_model(config)
    folder = alpr_tf.save_preset(model, tmp_path / "preset")
    with pytest.raises(alpr_tf.AlprError, match="only as savedmodel"):
        alpr_tf.export(folder, tmp_path / "lite", format="litert")
    wanted = alpr_tf.PlateReader(folder).read(car)
    with Served(alpr_tf.export(model, tmp_path / "served", xla=name == "detector_small")) as served:
        outputs = served("frames", pixels=np.asarray(car.convert("L"))[None, ..., None])
    count = outputs["count"][0]
    assert count == len(wanted) > 0
    assert sorted(t.decode() for t in outputs["text"][0, :count]) == sorted(p.text for p in wanted)
    np.testing.assert_allclose(
        outputs["confidence"][0, :count], [p.confidence for p in wanted], atol=1e-3
    )


def test_a_wrong_export_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "alpr_tf.exporters.signatures._from_uint8",
        lambda net: lambda pixels: net(255 - tf.cast(pixels, tf.float32)),
    )
    with pytest.raises(alpr_tf.AlprError, match="failed its check"):
        alpr_tf.export("mlp3", tmp_path)
    assert not any(tmp_path.iterdir())


def test_the_check_misses_no_plate(reader):
    check = Check(alpr_tf.create_model("spotter"))
    plates = [reader.read(picture) for picture in check.pictures]
    check.plates(plates)
    for wrong in ([[]] * len(plates), plates[::-1]):
        with pytest.raises(alpr_tf.AlprError, match="failed its check"):
            check.plates(wrong)


def test_a_killed_export_leaves_no_version(tmp_path):
    code = (
        "import os, sys, alpr_tf, alpr_tf.exporters.savedmodel as s;"
        "s.Served = lambda folder: os.kill(os.getpid(), 9); alpr_tf.export('mlp3', sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path]).returncode == -signal.SIGKILL
    (draft,) = tmp_path.iterdir()
    assert draft.name.startswith(".") and any(draft.rglob("saved_model.pb"))
    assert publish_version(draft / "model", tmp_path) == tmp_path / "1"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nothing --out x", "neither a shipped model"),
        ("joint_vgg16 --out x", "without plate weights"),
        ("missing.keras --out x", "no such checkpoint"),
        ("text.keras --out x", "not a checkpoint"),
        ("m.weights.h5 --out x", "only weights"),
        ("spotter --out text.keras", "is a file"),
        ("spotter --out 1", "is one version"),
        (f"spotter --format litert --out {SHIPPED / 'spotter' / 'reader.tflite'}", "own folder"),
        ("spotter --out x --format onnx --xla", "for savedmodel"),
        ("spotter --out x --max-plates 0", "from 1"),
    ],
)
def test_refusals(run, in_tmp, arguments, message):
    Path("text.keras").write_text("mine")
    Path("1").mkdir()
    Path("1/saved_model.pb").touch()
    status, out, error = run("export", *arguments.split())
    assert (status, out) == (2, "") and message in error
    assert not Path("x").exists()


def test_the_command_prints_only_the_path(tmp_path):
    command = "export", "mlp3", "--out", str(tmp_path)
    done = subprocess.run(
        [sys.executable, "-m", "alpr_tf", *command], capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == (f"{tmp_path / '1'}\n", "")


def test_diverged_and_foreign_models_are_refused(tmp_path):
    model = alpr_tf.create_model("mlp3")
    model.class_layer.bias.assign(model.class_layer.bias * np.nan)
    for wrong, message in ((model, "NaN"), (keras.Sequential(), "create_model")):
        with pytest.raises(alpr_tf.PresetError, match=message):
            alpr_tf.export(wrong, tmp_path)
