"""What users stored with version 0.1 opens whole, reads and fine-tunes."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from plate_sets import AtStep, values, write_characters, write_set
from scenes import assert_is_the_car

import alpr_tf

FIXTURES = Path(__file__).with_name("fixtures")
STORED = FIXTURES / "version-0.1"


@pytest.fixture(scope="module")
def crops(tmp_path_factory):
    return write_set(tmp_path_factory.mktemp("crops"), whole=False)


def fit_one_step(model, data):
    before, batches = values(model), alpr_tf.load_dataset(data, model, batch_size=2)
    assert np.isfinite(model.fit(batches.take(1), shuffle=False, verbose=0).history["loss"]).all()
    assert not all(map(np.array_equal, before, values(model)))
    return batches


@pytest.mark.parametrize("family", ["spotter", "joint", "classifier"])
def test_a_folder_and_a_keras_file(family, car, crops, tmp_path):
    is_classifier, wanted = family == "classifier", np.load(STORED / "outputs.npz")
    pixels = np.float32(car.convert("L").resize((28, 28) if is_classifier else (96, 64)))
    for kind, path in (("folder", STORED / family), ("keras", STORED / f"{family}.keras")):
        model = alpr_tf.create_model(path)
        output = model(pixels[None, ..., None])
        output = output if is_classifier else output["text"][:, :1, :8]
        np.testing.assert_allclose(output, wanted[f"{family}-{kind}"], rtol=1e-3, atol=1e-5)
    if is_classifier:  # LiteRT refuses the int8 ranges of so small an untrained network.
        assert alpr_tf.CharacterClassifier(STORED / family, runtime="keras").classify(car).label
    else:
        assert not next(alpr_tf.PlateReader(STORED / family).read_many([car])).error

    assert model.optimizer.iterations == 1
    batches = fit_one_step(model, write_characters(tmp_path, "A7") if is_classifier else crops)
    assert model.optimizer.iterations == 2
    if family == "spotter":  # The file holds no teacher, so it teaches itself.
        assert "teacher_logits" in batches.element_spec[1]


def test_the_shipped_spotter(car, crops):
    assert_is_the_car(alpr_tf.PlateReader(FIXTURES / "spotter-format-1").read(car))
    model = alpr_tf.create_model(FIXTURES / "spotter-format-1")
    fit_one_step(model, crops)
    assert_is_the_car(alpr_tf.PlateReader(model).read(car))


def test_an_unfinished_run_resumes(crops, tmp_path):
    out, steps = shutil.copytree(STORED / "run", tmp_path / "run"), AtStep(4)
    outcome = alpr_tf.train(crops, STORED / "spotter", out, batch_size=2, callbacks=[steps])
    assert steps.seen == [3, 4] and outcome.steps == 4
