"""Each layer against its NumPy or OpenCV twin, and the losses against references."""

import random

import cv2
import keras
import numpy as np
import pytest
import tensorflow as tf

from alpr_tf.core.cells import Target
from alpr_tf.core.ctc import emissions, text_probability
from alpr_tf.core.geometry import UNIT, box_corners
from alpr_tf.core.resample import crop_plate, detector_size, shrink
from alpr_tf.families.spotter.losses import detector_losses, reader_losses
from alpr_tf.layers.ctc import best_path, ctc_loss, two_row_ctc_loss
from alpr_tf.layers.fusion import PlateFusion
from alpr_tf.layers.resample import RoIWarp, Shrink
from alpr_tf.synth.paste import random_pose


def smooth_image(width, height):
    cells = np.random.default_rng(0).integers(0, 256, (height // 16, width // 16), np.uint8)
    return cv2.resize(cells, (width, height), interpolation=cv2.INTER_CUBIC)


def cells_for(outlines, shape=(8, 16)):
    """A detector's output in which every cell knows the nearest outline exactly."""
    centres = (np.dstack(np.meshgrid(*map(np.arange, shape[::-1]))) + 0.5) * 8
    distances = np.linalg.norm(centres[:, :, None] - outlines.mean(axis=1), axis=-1)
    corners = outlines[distances.argmin(axis=-1)]
    size = np.ptp(corners, axis=2)
    offsets = (corners - centres[:, :, None]) / size[:, :, None] - (UNIT - 0.5)
    cells = {
        "score": np.where(distances.min(axis=-1) < 9, 8.0, -8.0)[..., None],
        "size": np.log(size / (64, 24)),
        "offsets": offsets.swapaxes(-1, -2).reshape(*shape, 8),
    }
    return {key: tf.constant(value[None], tf.float32) for key, value in cells.items()}


def test_roi_warp_equals_its_twin():
    rng, image = random.Random(0), smooth_image(640, 480)
    places = [(rng.uniform(0, 640), rng.uniform(0, 480)) for _ in range(12)]
    corners = np.stack([random_pose(rng, rng.uniform(60, 400), 3) + place for place in places])
    crops = RoIWarp()(image[None, ..., None], (corners / (640, 480))[None].astype(np.float32))
    for crop, outline in zip(crops.numpy(), corners, strict=True):
        assert np.abs(crop[..., 0] - crop_plate(image, outline)).mean() < 2


@pytest.mark.parametrize("size", [(100, 32), (641, 479), (1920, 1080)])
def test_shrink_equals_its_twin(size):
    image, layer = smooth_image(*size), Shrink(176)
    twin, _ = shrink(image, tuple(map(int, detector_size(*size, 176))))
    any_size = tf.function(layer, input_signature=[tf.TensorSpec((1, None, None, 1), tf.uint8)])
    for run in (layer, any_size):
        assert np.abs(run(image[None, ..., None])[0, ..., 0].numpy() - twin).mean() < 4


def test_fusion_finds_each_plate_and_reports_overflow():
    outlines = np.stack([box_corners((4, 8, 44, 24)), box_corners((70, 36, 120, 56))])
    scores, corners, overflow = PlateFusion(3, 0.2)(cells_for(outlines))
    assert (scores.numpy() > 0).tolist() == [[True, True, False]] and not overflow[0]
    np.testing.assert_allclose(corners[0, :2] * (128, 64), outlines, atol=0.01)
    assert PlateFusion(1, 0.2)(cells_for(outlines))[2][0]


def test_a_box_label_allows_tilt_and_a_corner_label_demands_it():
    tilted = np.array([[[30, 16], [90, 30], [88, 46], [28, 32]]], np.float32)
    box, cells = box_corners((28, 16, 90, 46))[None], cells_for(tilted)

    def loss(outlines, target):
        return float(
            detector_losses(cells, tf.constant(outlines[None]), tf.constant([[target]]))[1]
        )

    assert loss(tilted, Target.CORNERS) == pytest.approx(0, abs=1e-4)
    assert loss(box, Target.BOX) < 0.15 * loss(box, Target.CORNERS)
    assert loss(box, Target.NONE) == loss(box, Target.IGNORED) == 0


def test_best_path_equals_its_twin():
    logits = np.random.default_rng(0).normal(size=(50, 12, 3)).astype(np.float32)
    for padded, path in zip(best_path(logits).numpy(), logits.argmax(axis=-1), strict=True):
        classes = path[emissions(path)].tolist()
        assert padded.tolist() == classes + [0] * (12 - len(classes))


def test_ctc_loss_equals_ctc_batch_cost():
    logits = np.random.default_rng(0).normal(size=(3, 12, 5)).astype(np.float32)
    labels = np.array([[1, 1, 2, 0], [4, 3, 2, 1], [2, 0, 0, 0]], np.int32)
    blank_last = np.roll(keras.ops.softmax(logits), -1, axis=-1)
    lengths = (labels > 0).sum(axis=1, keepdims=True)
    wanted = tf.keras.backend.ctc_batch_cost(labels - 1, blank_last, np.full((3, 1), 12), lengths)
    np.testing.assert_allclose(ctc_loss(labels, logits), wanted[:, 0], rtol=1e-4)


@pytest.mark.parametrize("first_row", [0, 1, 2, 3])
def test_two_row_loss_is_the_sum_of_its_rows(first_row):
    logits = np.random.default_rng(0).normal(size=(1, 12, 4)).astype(np.float32)
    rows, text = keras.ops.softmax(logits).numpy().reshape(2, 6, 4), np.array([2, 2, 1])
    wanted = sum(
        text_probability(rows[0], text[:cut]) * text_probability(rows[1], text[cut:])
        for cut in ([first_row] if first_row else range(4))
    )
    loss = two_row_ctc_loss(np.array([[2, 2, 1, 0]]), logits, tf.constant([first_row]))
    assert float(loss[0]) == pytest.approx(-np.log(wanted), rel=1e-3)


def test_the_knee_spares_small_text_losses_and_damps_large_ones():
    truth = {
        "text": np.array([[1, 2, 0]], "int32"),
        "first_row": np.array([2], "int32"),
        "is_plate": np.ones(1, "float32"),
        "crop_corners": np.zeros((1, 4, 2), "float32"),
        "has_corners": np.zeros(1, "float32"),
    }
    for path, low, high in (([1, 2, 0, 0, 0, 0], 0.99, 1.0), ([3, 3, 3, 3, 3, 3], 0.1, 0.4)):
        reading = {
            "text": 8 * np.eye(4, dtype="float32")[path][None],
            "plate": np.zeros((1, 1), "float32"),
            "corners": np.zeros((1, 8), "float32"),
        }
        plain, damped = (float(reader_losses(reading, truth, knee)[0]) for knee in (None, 6))
        assert low < damped / plain < high
