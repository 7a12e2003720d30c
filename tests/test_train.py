import json
import math
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import keras
import numpy as np
import pytest
import stage
from PIL import Image
from plate_sets import TINY, AtStep, write_characters, write_set
from scenes import assert_is_the_car

import alpr_tf
from alpr_tf.core.presets import Preset
from alpr_tf.data.labels import read_labels
from alpr_tf.families.registry import open_preset
from alpr_tf.families.spotter.calibration import calibrate, logistic_regression
from alpr_tf.families.weights import read_weights
from alpr_tf.synth.fonts import Fonts
from alpr_tf.training import clock
from alpr_tf.training.history import read_history
from alpr_tf.training.options import is_worse
from alpr_tf.training.workspace import Workspace


@pytest.fixture(scope="module")
def crops(tmp_path_factory):
    return write_set(tmp_path_factory.mktemp("crops"), whole=False, first="Ñ")


@pytest.fixture(scope="module")
def characters(tmp_path_factory):
    return write_characters(tmp_path_factory.mktemp("characters"), "AHKM478Ж")


def test_a_killed_run_resumes_and_learns_a_new_character(crops, car, tmp_path, monkeypatch):
    out, settings = tmp_path / "mine", {"minutes": 60, "batch_size": 8, "verbose": False}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(clock, "SAVE_SECONDS", 0)
        alpr_tf.train(crops, "spotter", out, callbacks=[AtStep(2, KeyboardInterrupt)], **settings)
    assert not (out / "config.json").exists()
    with pytest.raises(alpr_tf.PresetError, match=r"unfinished run with other settings \(seed\)"):
        alpr_tf.train(crops, "spotter", out, seed=1, **settings)

    steps = AtStep(75)
    outcome = alpr_tf.train(crops, "spotter", out, callbacks=[steps], **settings)
    assert steps.seen[0] == 3 and outcome.steps == 75
    assert outcome.before["exact"] == 0 and outcome.after["exact"] > 50 and not outcome.kept_start
    mine, start = open_preset(out), open_preset("spotter")
    assert mine.config.alphabet == start.config.alphabet + "Ñ"
    assert mine.config.calibration != start.config.calibration
    assert mine.graphs["detector"].read_bytes() == start.graphs["detector"].read_bytes()
    assert_is_the_car(alpr_tf.PlateReader(out).read(car))
    assert Image.open(out / "curve.png").width > 500 and list(out.glob("logs/train/events.*"))
    assert 0 <= read_history(out / "logs")[-1]["input_wait"] < 1
    assert not (out / "unfinished").exists() and str(crops) not in (out / "config.json").read_text()

    written = mine.weights.stat().st_mtime_ns
    assert alpr_tf.train(crops, "spotter", out, **settings) == outcome
    with pytest.raises(alpr_tf.PresetError, match="already holds a model"):
        alpr_tf.train(crops, out, out, **settings)
    assert mine.weights.stat().st_mtime_ns == written


def test_a_worse_model_is_not_handed_back(run, characters, tmp_path):
    shutil.copytree(characters, tmp_path / "set", ignore=shutil.ignore_patterns("Ж"))
    arguments = [str(tmp_path / "set"), "--from", "mlp3", "--out", str(tmp_path / "out")]
    status, out, err = run("train", *arguments, "--minutes", "0.01", "--learning-rate", "1e7")
    before, after = (float(line.split()[1]) for line in out.splitlines()[1:])
    assert status == 0 and after < before and "holds the starting model" in err
    assert "more than it was given" in err
    kept, rejected = open_preset(tmp_path / "out"), open_preset(tmp_path / "out/rejected")
    assert kept.weights.read_bytes() == open_preset("mlp3").weights.read_bytes()
    assert rejected.weights.read_bytes() != kept.weights.read_bytes()


def test_a_classifier_learns_a_new_class(characters, tmp_path):
    outcome = alpr_tf.train(characters, "mlp3", tmp_path, batch_size=32, callbacks=[AtStep(100)])
    assert outcome.after["accuracy"] > outcome.before["accuracy"]
    assert alpr_tf.CharacterClassifier(tmp_path).classify(characters / "Ж/0.png").label == "Ж"


def test_a_model_without_weights_trains_from_scratch_in_mixed_precision(tmp_path):
    small = open_preset("detector_small").config
    config = replace(small, backbone_filters=(4, 4, 4, 4), dense_units=8, test_sides=(128,))
    Preset(tmp_path / "start", config).write_config()
    data = write_set(tmp_path / "set", whole=True, count=8)
    options = {"batch_size": 1, "precision": "bfloat16", "workers": 1}
    steps = AtStep(2)
    outcome = alpr_tf.train(
        data, tmp_path / "start", tmp_path / "out", callbacks=[steps], **options
    )
    assert steps.model.compute_dtype == "bfloat16" and keras.config.dtype_policy().name == "float32"
    assert outcome.before is None and "recall" in outcome.after and "exact" not in outcome.after
    assert {a.dtype.name for a in read_weights(tmp_path / "out/weights.npz").values()} == {
        "float32"
    }


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--minutes", "0"], "minutes must be above 0"),
        (["--minutes", "nan"], "minutes must be above 0"),
        (["--seed", "-1"], "the seed must be"),
        (["--from", "nothing"], "neither a shipped model"),
        (["--from", "mlp3"], "holds plates"),
    ],
)
def test_wrong_usage(run, crops, tmp_path, more, message):
    status, _, err = run("train", str(crops), "--out", str(tmp_path / "out"), *more)
    assert status == 2 and message in err and not (tmp_path / "out").exists()


def test_tensorflow_starts_silently(tmp_path):
    command = sys.executable, "-m", "alpr_tf", "train", "nowhere", "--out", "model"
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.stderr == "alpr-tf: nowhere: no such file or folder\n"


def test_faults_are_listed_before_anything_is_written(run, tmp_path):
    data = write_set(tmp_path / "set", whole=False, count=4)
    (data / "images/1.png").unlink()
    long = {"image": "images/0.png", "plates": [{"text": "A" * 17}]}
    with (data / "labels.jsonl").open("a") as file:
        file.write("\n" + json.dumps(long))
    status, _, err = run("train", str(data), "--out", str(tmp_path / "out"))
    assert status == 2 and "labels.jsonl:2" in err and "labels.jsonl:5" in err
    assert not (tmp_path / "out").exists()
    with pytest.raises(alpr_tf.LabelError, match="label more"):
        alpr_tf.train(read_labels(data)[:1], "spotter", tmp_path / "out")


@pytest.mark.parametrize("name", ["holiday.jpg", "unfinished/notes.txt", "logs/mine.txt"])
def test_a_folder_with_other_files_is_refused(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(alpr_tf.PresetError, match="holds other files"):
        Workspace(tmp_path, {"seed": 0}).finished(5)


def test_a_kill_between_any_two_files_leaves_a_run_to_resume(tmp_path, monkeypatch):
    start, replace_file = open_preset("spotter"), os.replace
    for allowed in range(5):
        workspace, renames = Workspace(tmp_path / str(allowed), {"seed": 0}), iter(range(allowed))

        def rename(*paths, renames=renames):
            if next(renames, None) is None:
                raise KeyboardInterrupt
            replace_file(*paths)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr("os.replace", rename)
            workspace.claim()
            workspace.publish(start)
        assert workspace.finished(5) is None


def test_worse_means_fewer_whole_readings_first():
    start = {"exact": 50, "cer": 10, "recall": 90, "precision": 90}
    assert not is_worse(start, start) and not is_worse(start | {"exact": 51, "cer": 20}, start)
    assert is_worse(start | {"exact": 49, "cer": 0}, start) and is_worse(start | {"cer": 11}, start)
    assert is_worse({"recall": 100, "precision": 50}, {"recall": 90, "precision": 90})


def test_the_clock_ends_its_schedule_where_the_reserve_begins(tmp_path, monkeypatch):
    model, now, rates = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)]), [0.0], []
    model.compile(keras.optimizers.SGD(1.0))
    monkeypatch.setattr(clock, "time", type("Time", (), {"monotonic": lambda: now[0]}))

    def run_until(killed_at):
        timer = clock.Clock(model, tmp_path, {}, 300, warm_up=5, began=now[0], reserve=lambda _: 40)
        model.stop_training, now[0] = False, now[0] + 20
        timer.on_train_begin()
        while not model.stop_training and timer.spent < killed_at:
            timer.on_train_batch_begin(0)
            rates.append(float(model.optimizer.learning_rate))
            now[0] += 1
            timer.on_train_batch_end(0)
        model.optimizer.learning_rate = 1.0
        return timer

    run_until(100)
    resumed = clock.Clock(model, tmp_path, {}, 300, warm_up=5)
    assert 100 - clock.SAVE_SECONDS - 1 <= resumed.spent < 100
    assert run_until(math.inf).spent == 260
    assert rates[0] < 0.5 and max(rates) == 1 and rates[-1] < 0.02


def test_a_stage_resumes_where_it_was_killed(tmp_path, monkeypatch):
    settings, steps = stage.Stage(minutes=5, photos=0, crops=2, steps_per_epoch=1), []
    finish_step = clock.Clock.on_train_batch_end

    def two_minutes_pass(timer, batch, logs=None):
        steps.append(int(timer.model.optimizer.iterations))
        timer.spent += 120
        finish_step(timer, batch, logs)
        if len(steps) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(clock.Clock, "on_train_batch_end", two_minutes_pass)
    with pytest.raises(KeyboardInterrupt):
        stage.run_stage(settings, TINY, [], Fonts(), tmp_path)
    stage.run_stage(settings, TINY, [], Fonts(), tmp_path)
    assert steps == [1, 2, 3] and (tmp_path / "weights.npz").exists()
    with pytest.raises(alpr_tf.AlprError, match="other settings"):
        stage.run_stage(stage.Stage(), TINY, [], Fonts(), tmp_path)


def test_logistic_regression_recovers_its_weights():
    rng, weights = np.random.default_rng(0), np.array([1.5, -0.5])
    features = rng.normal(size=(20_000, 2))
    outcomes = rng.random(20_000) < 1 / (1 + np.exp(-features @ weights))
    np.testing.assert_allclose(logistic_regression(features, outcomes), weights, atol=0.06)


def test_calibration_without_readings_keeps_its_prior(reader):
    assert calibrate(reader.spotting, [], (0.9, 0.1, 0.4)) == (0.9, 0.1, 0.4)
