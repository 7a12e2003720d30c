"""Architectures from outside the package, through every driver."""

import subprocess
import sys
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import keras
import numpy as np
import pytest
from plate_sets import AtStep, values, write_characters, write_set

import alpr_tf
from alpr_tf.exporters.savedmodel import Served
from alpr_tf.families import registry
from alpr_tf.models import Classifier, ClassifierConfig

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(registry, "_families", dict(registry._families))


def test_the_example_is_created_fitted_trained_saved_read_and_exported(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    example = import_module("own_architecture")
    assert "crop_reader" in alpr_tf.list_models()
    with pytest.raises(alpr_tf.PresetError, match="pretrained=False"):
        alpr_tf.create_model("crop_reader")
    data, crop = write_set(tmp_path / "set", whole=False), tmp_path / "set/images/0.png"

    keras.utils.set_random_seed(0)
    model = alpr_tf.create_model("crop_reader", pretrained=False, filters=4)
    assert isinstance(model, example.CropReader)
    train, val = (
        alpr_tf.load_dataset(data, model, s, batch_size=4) for s in ("train", "validation")
    )
    losses = model.fit(train.take(10), validation_data=val, epochs=2, verbose=0).history["loss"]
    assert losses[1] < losses[0]
    model.class_layer.bias.assign(np.eye(37)[11] * 50)  # Untrained, it would read nothing.
    model.save(tmp_path / "m.keras")
    folder = alpr_tf.save_preset(model, tmp_path / "fitted")
    for source in (model, folder, tmp_path / "m.keras"):
        (plate,) = alpr_tf.PlateReader(source).read(crop)
        assert (plate.text, plate.box) == ("A", (0, 0, 120, 26))
    with Served(alpr_tf.export(folder, tmp_path / "served")) as served:
        assert served(image_bytes=[crop.read_bytes()])["text"][0, 0] == b"A"

    steps = AtStep(3)
    outcome = alpr_tf.train(data, "crop_reader", tmp_path / "out", batch_size=4, callbacks=[steps])
    assert outcome.steps == 3 and outcome.before is None and "cer" in outcome.after
    assert all(
        map(np.array_equal, values(alpr_tf.create_model(outcome.folder)), values(steps.model))
    )

    # The command line finds it through an entry point, and says what to do without one.
    command = sys.executable, "-m", "alpr_tf", "read", crop, "--model", folder, "--json"
    monkeypatch.setenv("PYTHONPATH", str(EXAMPLES.parent))
    assert b"module that registers it" in subprocess.run(command, capture_output=True).stderr
    (package := tmp_path / "site/mine-1.dist-info").mkdir(parents=True)
    (package / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[alpr_tf.models]\nmine = own_architecture\n")
    monkeypatch.setenv("PYTHONPATH", str(EXAMPLES), prepend=":")
    monkeypatch.setenv("PYTHONPATH", str(package.parent), prepend=":")
    assert b'"text": "A"' in subprocess.check_output(command)


def test_a_classifier_with_other_layers(tmp_path):
    @dataclass(frozen=True)
    class LinearConfig(ClassifierConfig):
        architecture = "linear"

    @alpr_tf.register_model
    class Linear(Classifier):
        config_class = LinearConfig

        @staticmethod
        def features(config, x):
            return keras.layers.Flatten()(x)

    data = write_characters(tmp_path / "set", "A7")
    model = alpr_tf.create_model("linear", pretrained=False, classes=["A", "7"])
    model.fit(alpr_tf.load_dataset(data, model, batch_size=8), epochs=4, verbose=0)
    classifier = alpr_tf.CharacterClassifier(alpr_tf.save_preset(model, tmp_path / "linear"))
    assert [classifier.classify(data / name / "0.png").label for name in "A7"] == ["A", "7"]


@pytest.mark.parametrize("name", ["spotter", "cnn6"])
def test_a_shipped_name_is_not_taken_over(name):
    config_class = type("Config", (ClassifierConfig,), {"architecture": name})
    with pytest.raises(alpr_tf.PresetError, match="is taken"):
        alpr_tf.register_model(type("Mine", (Classifier,), {"config_class": config_class}))
    with pytest.raises(alpr_tf.AlprError, match="subclass of PlateModel"):
        alpr_tf.register_model(keras.Sequential)
