"""`joint_small` on real photos. Recall at IoU 0.5 judges detection, beside the paper's rule."""

import pytest

from alpr_tf import PlateReader
from alpr_tf.data.labels import read_labels
from alpr_tf.evaluation.evaluate import evaluate


def test_recall_on_pku(data):
    reader = PlateReader("joint_small")
    scores = evaluate(reader, read_labels(data / "dev/pku"))["all"]
    recorded, one_plate = reader.preset.scores["pku"], 100 / scores.plates + 0.1
    assert scores.recall >= 87.5
    assert scores.recall == pytest.approx(recorded["recall"], abs=one_plate)
    # One pixel decides the paper's rule, so another CPU's rounding can move it further.
    assert scores.detection_only == pytest.approx(recorded["detection_only"], abs=2 * one_plate)
