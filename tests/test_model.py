import json
import random

import keras
import numpy as np
import pytest
from scenes import assert_is_the_car, plate, scene

import alpr_tf
from alpr_tf.core.alphabet import DEFAULT_CHARACTERS, Alphabet
from alpr_tf.core.config import SpotterConfig
from alpr_tf.data.labels import read_labels
from alpr_tf.data.synth.fonts import Fonts
from alpr_tf.layers.ctc import best_path
from alpr_tf.models.spotter import Spotter
from alpr_tf.models.weights import named_weights
from alpr_tf.training.calibration import logistic_regression
from alpr_tf.training.stage import Clock, Stage, run_stage

TINY = SpotterConfig(detector_filters=(4, 4, 4, 4), reader_filters=(4, 4, 4, 8))


def write_set(folder, whole, first="A"):
    rng, rows = random.Random(0), []
    (folder / "images").mkdir()
    for i in range(24):
        label = {"text": f"{first}B{rng.randrange(1000, 9999)}"}
        photo = plate(label["text"], 120)
        if whole:
            photo, label["box"] = (
                scene((320, 240), {label["text"]: (90, 99, 100)}),
                [90, 99, 190, 121],
            )
        photo.save(folder / f"images/{i}.png")
        rows.append(json.dumps({"image": f"images/{i}.png", "plates": [label]}))
    (folder / "labels.jsonl").write_text("\n".join(rows))
    return folder


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return write_set(tmp_path_factory.mktemp("photos"), whole=True)


@pytest.fixture(scope="module")
def model():
    return alpr_tf.create_model("spotter")


def values(network):
    return [variable.numpy() for variable in named_weights(network).values()]


@pytest.mark.parametrize("name", alpr_tf.list_models())
def test_reads_in_keras_and_survives_saving(name, car, tmp_path):
    model, photo = alpr_tf.create_model(name), np.asarray(car.convert("L"))[None, ..., None]
    out = model.predict(photo, verbose=0)
    assert Alphabet().decode(best_path(out["text"]).numpy()[0, 0]) == "AB123CD"
    assert np.abs(out["corners"][0, 0, 0] * (640, 480) - (220, 300)).max() < 10
    model.save(tmp_path / "model.keras")
    again = keras.saving.load_model(tmp_path / "model.keras")
    assert again.config == model.config == type(model).from_config(model.get_config()).config
    np.testing.assert_allclose(again.predict(photo, verbose=0)["text"], out["text"], atol=1e-4)


def test_keras_runtime_agrees_with_int8(car):
    sources = [car, b"junk", plate("WXY/7382", 150), car, car, car]
    results = list(alpr_tf.PlateReader(runtime="keras").read_many(sources))
    assert_is_the_car(results[0].plates)
    assert_is_the_car(results[-1].plates)
    assert results[1].error and results[2].plates[0].text == "WXY7382"


def test_fit_then_save_then_read(photos, car, tmp_path):
    model = alpr_tf.create_model("spotter", pretrained=True)
    train, val = (alpr_tf.load_dataset(photos, model, split=s) for s in ("train", "validation"))
    before = values(model)
    stop = keras.callbacks.EarlyStopping("val_plate_accuracy", mode="max")
    history = model.fit(train, validation_data=val, epochs=2, callbacks=[stop], verbose=0).history
    assert history["val_plate_accuracy"][-1] > 0.6 and np.isfinite(history["loss"]).all()
    assert not np.array_equal(before[0], values(model)[0])
    alpr_tf.save_preset(model, tmp_path / "mine")
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]
    assert_is_the_car(alpr_tf.PlateReader(tmp_path / "mine").read(car))
    for saved, trained in zip(
        values(alpr_tf.create_model(tmp_path / "mine")), values(model), strict=True
    ):
        np.testing.assert_array_equal(saved, trained)


@pytest.mark.filterwarnings("ignore:Gradients do not exist")
def test_crops_alone_leave_the_detector_as_it_is(tmp_path):
    model = Spotter(TINY)
    model.compile("adam")
    before = values(model.detector)
    model.fit(alpr_tf.load_dataset(write_set(tmp_path, whole=False), model), verbose=0)
    assert all(map(np.array_equal, before, values(model.detector)))


def test_xla_gives_the_same_step(photos):
    plain, compiled = Spotter(TINY), Spotter(TINY)
    compiled.set_weights(plain.get_weights())
    batch = next(iter(alpr_tf.load_dataset(photos, plain, batch_size=8)))
    losses = []
    for model, jit in ((plain, False), (compiled, True)):
        model.compile(keras.optimizers.SGD(1e-3), jit_compile=jit)
        losses.append([model.train_on_batch(*batch, return_dict=True)["loss"] for _ in range(2)])
        assert model.jit_compile == jit
    np.testing.assert_allclose(*losses, rtol=1e-3)
    assert losses[0][1] < losses[0][0]


def test_a_new_alphabet_keeps_what_was_learnt(model, tmp_path):
    wider = alpr_tf.create_model(alphabet="Ö" + DEFAULT_CHARACTERS)
    crop = np.asarray(plate("AB123CD", 160).resize((160, 48)).convert("L"))[None, ..., None]
    old, new = (m.reader(crop)["text"].numpy() for m in (model, wider))
    np.testing.assert_allclose(np.delete(new, 1, axis=-1), old, atol=1e-3)
    write_set(tmp_path, whole=False, first="Ö")
    assert len(alpr_tf.load_dataset(tmp_path, wider)) > 0
    with pytest.raises(alpr_tf.LabelError, match=r"labels.jsonl:\d+: the model's alphabet lacks Ö"):
        alpr_tf.load_dataset(tmp_path, model)


@pytest.mark.parametrize(("file", "overwrite"), [("config.json", False), ("holiday.jpg", True)])
def test_save_preset_destroys_nothing(model, tmp_path, file, overwrite):
    (tmp_path / file).write_text("mine")
    with pytest.raises(alpr_tf.PresetError):
        alpr_tf.save_preset(model, tmp_path, overwrite=overwrite)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_stage_resumes_where_it_was_killed(photos, tmp_path, monkeypatch):
    stage, steps = Stage(minutes=5, photos=1, crops=2, steps_per_epoch=1), []
    finish_epoch = Clock.on_epoch_end

    def two_minutes_pass(clock, epoch, logs=None):
        steps.append(int(clock.model.optimizer.iterations))
        clock.spent += 120
        finish_epoch(clock, epoch, logs)
        if len(steps) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(Clock, "on_epoch_end", two_minutes_pass)
    monkeypatch.setattr("alpr_tf.training.stage.Spotter", lambda: Spotter(TINY))
    with pytest.raises(KeyboardInterrupt):
        run_stage(stage, read_labels(photos), Fonts(), tmp_path)
    run_stage(stage, read_labels(photos), Fonts(), tmp_path)
    assert steps == [1, 2, 3] and (tmp_path / "weights.npz").exists()
    with pytest.raises(alpr_tf.AlprError, match="other settings"):
        run_stage(Stage(), read_labels(photos), Fonts(), tmp_path)


def test_logistic_regression_recovers_its_weights():
    rng, weights = np.random.default_rng(0), np.array([1.5, -0.5])
    features = rng.normal(size=(20_000, 2))
    outcomes = rng.random(20_000) < 1 / (1 + np.exp(-features @ weights))
    np.testing.assert_allclose(logistic_regression(features, outcomes), weights, atol=0.06)
