"""Merging a joint model's scales, and fitting its threshold and margin."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from joint_calibration import best_threshold, covering_margin

from alpr_tf.core.geometry import box_corners
from alpr_tf.data.labels import Label, Sample
from alpr_tf.families.joint.config import JointConfig
from alpr_tf.families.joint.scales import read_at_scales
from alpr_tf.families.registry import open_preset


def network(photo):
    """One plate. The coarse scale scores it higher, and the fine one reads it more surely."""
    coarse = photo.shape[1] == 100
    text = np.zeros((1, 2, 3, 5), "float32")
    text[0, 0, :, 1 if coarse else 2] = 2 if coarse else 9
    box = [10, 10, 50, 20] if coarse else [42, 30, 150, 60]
    score = 0.9 if coarse else 0.6
    return {"score": np.float32([[score, 0]]), "box": np.float32([[box, [0] * 4]]), "text": text}


@pytest.mark.parametrize(
    ("settings", "box", "character"),
    [
        ({}, (30, 30, 150, 60), 1),
        ({"voting": True}, (38, 30, 150, 60), 2),  # Weights of 0.9 x 1 and 0.6 x 3.
        ({"box_margin": (0.3, 0.1)}, (0, 27, 186, 63), 1),  # Cut at the border.
    ],
)
def test_two_scales_give_one_plate(settings, box, character):
    config = JointConfig(test_sides=(100, 300), max_plates=2, **settings)
    found = read_at_scales(network, np.zeros((300, 600, 3), "uint8"), config)
    np.testing.assert_allclose(found["score"], [0.9, 0])
    np.testing.assert_allclose(found["box"][0], box, atol=1e-3)
    assert np.argmax(found["text"][0, 0]) == character


def seen(box, score, corners=True):
    truth = np.array([100, 100, 200, 150.0])
    label = Label(box=truth, corners=box_corners(truth) if corners else None)
    return Sample(Path(), (label,)), np.array([box], float), np.array([score])


def test_the_threshold_parts_plates_from_false_alarms():
    plates = [seen((100, 100, 200, 150), score) for score in (0.65, 0.9)]
    assert best_threshold([*plates, seen((0, 0, 50, 20), 0.55)]) == 0.6


def test_the_margin_covers_most_edges_of_plates_with_corners():
    narrow = [seen((110, 95, 190, 155), 0.9)] * 20
    stray, loose = seen((130, 100, 200, 150), 0.9), seen((120, 105, 190, 145), 0.9, corners=False)
    assert covering_margin([*narrow, stray, *[loose] * 20], 0.5) == (0.125, 0)
    assert covering_margin([loose], 0.5) == covering_margin(narrow, 0.95) == (0, 0)


def test_a_folder_without_voting_or_margin_has_neither(tmp_path):
    shutil.copytree(open_preset("joint_small").folder, tmp_path, dirs_exist_ok=True)
    stored = json.loads((tmp_path / "config.json").read_text("utf-8"))
    del stored["config"]["voting"], stored["config"]["box_margin"]
    (tmp_path / "config.json").write_text(json.dumps(stored), "utf-8")
    config = open_preset(tmp_path).config
    assert (config.voting, config.box_margin) == (False, (0, 0))
