"""The shipped model on real photos. Each floor lies a photo or two below the measured figure."""

import json
import subprocess
import sys

import pytest
from holdout import hold_out

from alpr_tf import PlateReader
from alpr_tf.core.alphabet import fold
from alpr_tf.core.plate import SURE
from alpr_tf.data.labels import read_labels
from alpr_tf.evaluation.evaluate import evaluate, read_samples
from alpr_tf.evaluation.metrics import match

FLOORS = {
    "world": (96, 88),
    "openalpr": (99, 95.5),
    "two-row": (99, 92.5),
    "ccpd": (98.5, 97.5),
    "malaysia": (98, 96.5),
    "tight-crops": (99, 89),
}
COUNTRY_FLOORS = dict.fromkeys(("cn", "eg", "id", "ir", "kr", "sa", "th"), 78) | {"jp": 40}
SMALL_BEHIND = {"openalpr": 3, "world": 7}


@pytest.mark.parametrize("name", FLOORS)
def test_recall_and_folded_accuracy(reader, data, name):
    scores = evaluate(reader, read_labels(data / "dev" / name))["all"]
    assert scores.recall >= FLOORS[name][0] and scores.folded >= FLOORS[name][1]
    assert scores.folded == pytest.approx(reader.preset.scores[name]["folded"], abs=1.7)


def test_each_country(reader, data):
    scores = evaluate(reader, read_labels(data / "dev/world"))
    assert {name for name, floor in COUNTRY_FLOORS.items() if scores[name].folded < floor} == set()


def test_the_small_model_is_little_behind(reader, data):
    small = PlateReader("spotter_small")
    for name, points in SMALL_BEHIND.items():
        samples = read_labels(data / "dev" / name)
        ours, theirs = (evaluate(r, samples)["all"].folded for r in (small, reader))
        assert ours >= theirs - points


def test_sure_readings_are_right(reader, data):
    labels, sure = 0, []
    for name in FLOORS:
        for sample, result in read_samples(reader, read_labels(data / "dev" / name)):
            for label, plate in zip(
                sample.plates, match(sample.plates, result.plates), strict=True
            ):
                labels += bool(label.text)
                if label.text and plate and plate.confidence >= SURE:
                    sure.append(fold(plate.text) == fold(label.text))
    assert len(sure) >= 0.8 * labels and sum(sure) >= 0.98 * len(sure)


def test_photos_without_plates(reader, data):
    held = hold_out(read_labels(data / "train/scenes/no-plates"))[1]
    alarms = sum(bool(result.plates) for result in reader.read_many(s.image for s in held))
    assert len(held) > 90 and alarms <= 2


def test_int8_loses_at_most_a_point(reader, data):
    samples = read_labels(data / "dev/openalpr")
    int8, floats = (evaluate(r, samples)["all"] for r in (reader, PlateReader(runtime="keras")))
    assert int8.folded >= floats.folded - 1


@pytest.mark.parametrize("name", ["openalpr", "tight-crops"])
def test_evaluate_agrees_with_the_independent_scorer(data, tmp_path, name):
    scorer, folder = data.parent / "tools/score.py", data / "dev" / name
    if not scorer.exists():
        pytest.skip("no tools/score.py beside the data")

    def python(*arguments):
        return subprocess.check_output([sys.executable, *arguments])

    (tmp_path / "read").write_bytes(python("-m", "alpr_tf", "read", folder / "images", "--json"))
    ours = json.loads(python("-m", "alpr_tf", "evaluate", folder, "--json"))
    _, *rows = python(scorer, folder / "labels.jsonl", tmp_path / "read").decode().splitlines()
    assert len(rows) == len(ours)
    for subset, *theirs in map(str.split, rows):
        wanted = [ours[subset][key] for key in ("plates", "recall", "exact", "folded", "extra")]
        assert list(map(float, theirs)) == pytest.approx(wanted, abs=0.051)
