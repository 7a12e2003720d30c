import itertools
import random

import numpy as np
import pytest

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.cells import fuse
from alpr_tf.core.ctc import emissions, text_probability
from alpr_tf.core.geometry import box_corners, homography, iou, project, with_margin
from alpr_tf.core.resample import detector_size, shrink, warp
from alpr_tf.synth.paste import random_pose


def test_iou_equals_counting_pixels():
    rng = np.random.default_rng(0)
    for _ in range(100):
        starts = rng.integers(0, 10, (2, 2))
        boxes = np.hstack([starts, starts + rng.integers(1, 10, (2, 2))])
        masks = np.zeros((2, 20, 20), bool)
        for mask, (x1, y1, x2, y2) in zip(masks, boxes, strict=True):
            mask[y1:y2, x1:x2] = True
        assert iou(*boxes) == pytest.approx(masks.all(0).sum() / masks.any(0).sum())


def test_margin():
    grown = with_margin(box_corners((10, 10, 110, 30)), (0.1, 0.25))
    np.testing.assert_allclose(grown, box_corners((0, 5, 120, 35)), atol=1e-4)


def test_homography_joins_corners():
    rng = random.Random(0)
    for _ in range(50):
        a, b = random_pose(rng, 100, 4), random_pose(rng, 300, 1.5)
        np.testing.assert_allclose(project(a, homography(a, b)), b, atol=0.01)


def test_fusion_merges_by_score_and_keeps_neighbours_apart():
    boxes = [(0, 0, 100, 20), (0, 22, 100, 42), (10, 0, 110, 20)]
    scores, corners = fuse(np.array([0.8, 0.6, 0.4]), np.stack([box_corners(b) for b in boxes]))
    assert scores.tolist() == [0.8, 0.6, 0]
    np.testing.assert_allclose(corners[:2], [box_corners((2, 0, 102, 20)), box_corners(boxes[1])])


def test_shrink_and_warp_keep_positions():
    """A ramp's value tells where it was sampled."""
    rng = random.Random(0)
    for _ in range(40):
        width, height = rng.randint(300, 2000), rng.randint(300, 900)
        ramp = np.tile(np.arange(width, dtype=np.float32) + 0.5, (height, 1))
        small, back = shrink(ramp, tuple(map(int, detector_size(width, height, 176))))
        assert small.shape[0] % 32 == small.shape[1] % 32 == 0
        assert small[5, 20] == pytest.approx(20.5 * back[0], abs=0.1)
        left, right = rng.uniform(5, 50), rng.uniform(100, width - 5)
        crop = warp(ramp, box_corners((left, 20, right, 280)), (160, 48))
        assert crop[20, 80] == pytest.approx(left + (right - left) * 80.5 / 160, abs=0.3)


def test_shrink_and_warp_do_not_alias():
    stripes = np.tile(np.array([0, 255], np.uint8), (1200, 800))
    assert np.ptp(shrink(stripes, (352, 256))[0]) < 3
    assert np.ptp(warp(stripes, box_corners((101, 100, 1011, 400)), (160, 48))) < 3


def test_runs_of_sure_blanks_part_repeats_and_change_nothing_else():
    rng = np.random.default_rng(0)
    for _ in range(20):
        steps, blank = rng.dirichlet(np.ones(3), 4), np.array([[1.0, 0, 0]])
        short = np.concatenate([steps[:2], blank, steps[2:]])
        long = np.concatenate([*[blank] * 3, steps[:2], *[blank] * 4, steps[2:], blank, blank])
        for text in map(np.array, ([1], [1, 1], [2, 1, 1])):
            softened = text_probability(0.9999 * short + 0.0001 / 3, text)
            assert text_probability(long, text) == pytest.approx(softened, abs=1e-3)
    assert text_probability(np.repeat(blank, 5, axis=0), np.zeros(0, int)) == 1


def test_text_probability_equals_the_sum_over_paths():
    rng = np.random.default_rng(0)
    for _ in range(10):
        probabilities, totals = rng.dirichlet(np.ones(3), 5), {}
        for path in itertools.product(range(3), repeat=5):
            text = tuple(c for c, _ in itertools.groupby(path) if c)
            assert tuple(np.array(path)[emissions(np.array(path))]) == text
            totals[text] = totals.get(text, 0) + probabilities[range(5), path].prod()
        for text, total in totals.items():
            assert text_probability(probabilities, np.array(text, int)) == pytest.approx(total)


def test_alphabet_round_trip():
    rng, alphabet = random.Random(0), Alphabet()
    for length in range(17):
        text = "".join(rng.choices(alphabet.characters, k=length))
        assert alphabet.decode(alphabet.encode(text, 16)) == text
