"""Each layer of the first paper against a plain NumPy reference."""

import math

import keras
import numpy as np
import pytest
import tensorflow as tf

from alpr_tf import layers
from alpr_tf.core.cells import Target
from alpr_tf.layers.anchors import NEGATIVE, POSITIVE, UNUSED, decode_offsets, encode_offsets

SEEDS = range(3)


def overlap(a, b):
    width, height = (max(0, min(a[i + 2], b[i + 2]) - max(a[i], b[i])) for i in (0, 1))
    areas = sum((box[2] - box[0]) * (box[3] - box[1]) for box in (a, b))
    return width * height / max(areas - width * height, 1e-9)


def random_boxes(rng, shape, extent=80, most=40):
    low = rng.uniform(-5, extent, (*shape, 2))
    return np.concatenate([low, low + rng.uniform(2, most, (*shape, 2))], -1).astype("float32")


def regress(offsets, box):
    width, height = box[2] - box[0], box[3] - box[1]
    x, y = (box[0] + box[2]) / 2 + offsets[0] * width, (box[1] + box[3]) / 2 + offsets[1] * height
    width, height = width * math.exp(offsets[2]), height * math.exp(offsets[3])
    return [x - width / 2, y - height / 2, x + width / 2, y + height / 2]


def greedy(boxes, scores, limit, count):
    kept = []
    for i in np.argsort(-scores):
        if scores[i] > 0 and all(overlap(boxes[i], boxes[j]) <= limit for j in kept):
            kept.append(i)
    return kept[:count]


def softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


def convolve(x, layer, same=True):
    kernel, bias = layer.get_weights()
    rows, columns = kernel.shape[:2]
    if same:
        x = np.pad(x, ((0, 0), (rows // 2,) * 2, (columns // 2,) * 2, (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(x, (rows, columns), axis=(1, 2))
    return np.einsum("byxcij,ijcf->byxf", windows, kernel) + bias


def dense(x, layer):
    kernel, bias = layer.get_weights()
    return x @ kernel + bias


def lstm(x, layer):
    kernel, recurrent, bias = layer.get_weights()
    hidden = cell = np.zeros((len(x), len(recurrent)))
    steps = []
    for step in x.swapaxes(0, 1):
        i, f, g, o = np.split(step @ kernel + hidden @ recurrent + bias, 4, axis=-1)
        cell = cell / (1 + np.exp(-f)) + np.tanh(g) / (1 + np.exp(-i))
        hidden = np.tanh(cell) / (1 + np.exp(-o))
        steps.append(hidden)
    return np.stack(steps, axis=1)


def relu(x):
    return np.maximum(x, 0)


def test_anchors_are_the_papers():
    anchors = layers.Anchors()(np.zeros((1, 2, 3, 1))).numpy()
    expected = [
        [x - 10 * h, y - 2 * h, x + 10 * h, y + 2 * h]
        for y in (2, 6)
        for x in (2, 6, 10)
        for h in (5, 8, 11, 14, 17, 20)
    ]
    np.testing.assert_allclose(anchors, expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_offsets_follow_the_papers_formula_both_ways(seed):
    rng = np.random.default_rng(seed)
    references = random_boxes(rng, (20,)) + np.float32([0, 0, 8, 8])
    offsets = rng.normal(0, 0.5, (20, 4)).astype("float32")
    boxes = decode_offsets(offsets, references)
    np.testing.assert_allclose(boxes, list(map(regress, offsets, references)), atol=1e-3)
    np.testing.assert_allclose(encode_offsets(boxes, references), offsets, atol=1e-4)


def test_rpn():
    features = np.random.default_rng(0).normal(size=(2, 4, 7, 3)).astype("float32")
    rpn = layers.PlateRPN(anchors=6, filters=5)
    logits, offsets = rpn(features)
    wide, narrow, scores, regression = rpn.layers
    assert wide.kernel_size == (3, 5) and narrow.kernel_size == (1, 3)
    x = relu(np.concatenate([convolve(features, wide), convolve(features, narrow)], -1))
    np.testing.assert_allclose(logits, convolve(x, scores).reshape(2, 4 * 7 * 6, 2), atol=1e-5)
    np.testing.assert_allclose(offsets, convolve(x, regression).reshape(2, -1, 4), atol=1e-5)


@pytest.mark.parametrize("samples", [8, 64, 1000])
@pytest.mark.parametrize("seed", SEEDS)
def test_anchor_sampling(seed, samples):
    rng = np.random.default_rng(seed)
    anchors = layers.Anchors((4, 6), (2,))(np.zeros((1, 16, 20, 1))).numpy()
    boxes = random_boxes(rng, (2, 3), extent=50)
    boxes[0, 0] = (0, 0, 47, 23.5)  # At the border.
    targets = np.array([[Target.BOX, Target.BOX, Target.IGNORED], [Target.NONE] * 3])
    drawn = layers.AnchorSampler(samples, seed=seed)(anchors, boxes, targets)
    index, labels, plates = map(np.array, drawn)

    ious = np.array([[overlap(box, anchor) for anchor in anchors] for box in boxes[0]])
    certain = set(np.flatnonzero(ious[:2].max(0) > 0.7))
    best = [set(np.flatnonzero(row > row.max() * 0.9999)) for row in ious[:2]]
    apart = set(np.flatnonzero(ious.max(0) < 0.3))
    positive, negative = (set(index[0][labels[0] == kind]) for kind in (POSITIVE, NEGATIVE))
    assert positive <= certain.union(*best) and negative <= apart - positive
    assert len(positive) <= samples // 2 and len(positive | negative) == (labels[0] != UNUSED).sum()
    if samples == 1000:
        assert certain <= positive and all(ties <= positive for ties in best)
        assert negative == apart - positive
    else:
        assert UNUSED not in labels
    for anchor, plate in zip(index[0][labels[0] == POSITIVE], plates[0], strict=False):
        assert anchor in best[plate] or ious[plate, anchor] == ious[:2, anchor].max()
    assert (labels[1] == NEGATIVE).sum() == min(samples, len(anchors)) and POSITIVE not in labels[1]


def test_hard_negatives_are_those_that_score():
    anchors = layers.Anchors()(np.zeros((1, 20, 20, 1)))
    scores = np.zeros((1, 2400), "float32")
    scores[0, 100:140] = 1
    none = np.zeros((1, 1, 4), "float32"), np.zeros((1, 1), "int32")
    index = layers.AnchorSampler(16, seed=0)(anchors, *none, scores)[0].numpy()
    assert np.isin(index, range(100, 140)).sum() >= 10


@pytest.mark.parametrize("count", [3, 100])
@pytest.mark.parametrize("seed", SEEDS)
def test_proposal_nms(seed, count):
    rng = np.random.default_rng(seed)
    anchors = random_boxes(rng, (60,), extent=30)
    logits, offsets = (rng.normal(0, 0.4, (2, 60, n)).astype("float32") for n in (2, 4))
    proposals, scores = layers.ProposalNMS(count, 0.3)(logits, offsets, anchors)
    for i in range(2):
        boxes, plate = np.array(list(map(regress, offsets[i], anchors))), softmax(logits[i])[:, 1]
        kept = greedy(boxes, plate, 0.3, count)
        np.testing.assert_allclose(proposals[i, : len(kept)], boxes[kept], atol=1e-3)
        np.testing.assert_allclose(scores[i], [*plate[kept], *[0] * (count - len(kept))], atol=1e-6)


@pytest.mark.parametrize("voting", [False, True])
@pytest.mark.parametrize("threshold", [0.6, 1.0])
def test_detections(threshold, voting):
    rng = np.random.default_rng(0)
    proposals = np.tile(random_boxes(rng, (1, 6)), (1, 5, 1))
    proposed = np.float32([(np.arange(30) < 20) * rng.random(30)])
    logits, offsets = (rng.normal(0, 2 / n**2, (1, 30, n)).astype("float32") for n in (2, 4))
    detect = layers.Detections(16, 0.3, threshold, (0.5, 0), voting)
    found = detect(logits, offsets, proposals, proposed)
    boxes, plate = np.array(list(map(regress, offsets[0], proposals[0]))), softmax(logits[0])[:, 1]
    kept = greedy(boxes, plate * (plate > threshold) * (proposed[0] > 0), 0.3, 16)
    if voting:
        votes = np.array([[overlap(a, b) > 0.5 for b in boxes] for a in boxes]) * plate * proposed
        assert all(np.count_nonzero(votes[i]) > 1 for i in kept[:1])
        boxes = votes @ boxes / (votes.sum(axis=1, keepdims=True) + 1e-12)
    grown = boxes + np.outer(boxes[:, 2] - boxes[:, 0], [-0.5, 0, 0.5, 0])
    np.testing.assert_allclose(found[0][0, : len(kept)], boxes[kept], atol=1e-3)
    np.testing.assert_allclose(found[2][0, : len(kept)], grown[kept], atol=1e-3)
    assert np.count_nonzero(found[1]) == len(kept) and bool(kept) == (threshold < 1)


@pytest.mark.parametrize("seed", SEEDS)
def test_proposal_merging(seed):
    rng = np.random.default_rng(seed)
    proposals, boxes = tf.Variable(random_boxes(rng, (2, 40))), random_boxes(rng, (2, 3))
    labels, plates = rng.integers(-1, 2, (2, 40)), rng.choice([0, 2], (2, 40))
    labels[1] = NEGATIVE
    with tf.GradientTape() as tape:
        regions, kinds = layers.ProposalMerging()(proposals * 1, labels, plates, boxes)
    assert tape.gradient(regions, proposals) is None
    regions, proposals = regions.numpy(), proposals.numpy()
    assert kinds.numpy().tolist() == [[1, -1, 1, *[0] * 6, -1, -1, -1], [-1] * 12]
    for plate in (0, 2):
        own = proposals[0][(labels[0] == POSITIVE) & (plates[0] == plate)]
        np.testing.assert_allclose(regions[0, plate], [*own.min(0)[:2], *own.max(0)[2:]])
    negatives = set(map(tuple, regions[0, 3:9]))
    assert len(negatives) == 6 and negatives <= set(map(tuple, proposals[0][labels[0] == NEGATIVE]))


def pool(features, box, bins):
    """The pooled values, and how many bins each feature wins."""
    height, width, channels = features.shape
    x1, y1, x2, y2 = (math.floor(edge / 4 + 0.5) for edge in box)
    x1, y1 = min(max(x1, 0), width - 1), min(max(y1, 0), height - 1)
    x2, y2 = min(max(x2, x1 + 1), width), min(max(y2, y1 + 1), height)
    pooled, wins = np.zeros((*bins, channels)), np.zeros_like(features)
    for i, j in np.ndindex(bins):
        rows = slice(y1 + i * (y2 - y1) // bins[0], y1 + math.ceil((i + 1) * (y2 - y1) / bins[0]))
        columns = slice(
            x1 + j * (x2 - x1) // bins[1], x1 + math.ceil((j + 1) * (x2 - x1) / bins[1])
        )
        pooled[i, j] = features[rows, columns].max(axis=(0, 1))
        wins[rows, columns] += features[rows, columns] == pooled[i, j]
    return pooled, wins


@pytest.mark.parametrize("jit", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_roi_pooling_and_its_gradient(seed, jit):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(2, 25, 60, 3)).astype("float32")
    boxes = random_boxes(rng, (2, 7), most=170)
    boxes[0, :4] = (0, 0, 240, 100), (-30, 90, 20, 140), (41, 41, 42, 42), (500, 500, 600, 600)
    layer = layers.RoIMaxPooling()

    @tf.function(jit_compile=jit)
    def run(features):
        with tf.GradientTape() as tape:
            tape.watch(features)
            pooled, _ = layer(features, boxes)
        return pooled, tf.convert_to_tensor(tape.gradient(pooled, features))

    pooled, gradient = run(features)
    for i in range(2):
        expected, wins = zip(*(pool(features[i], box, (4, 20)) for box in boxes[i]), strict=True)
        np.testing.assert_array_equal(pooled[i], expected)
        np.testing.assert_array_equal(gradient[i], sum(wins))


def test_detection_head():
    regions = np.random.default_rng(0).normal(size=(2, 3, 4, 20, 2)).astype("float32")
    head = layers.DetectionHead(units=8)
    logits, offsets = head(regions)
    first, _, second, _, scores, regression = head.layers
    x = relu(dense(relu(dense(regions.reshape(2, 3, -1), first)), second))
    np.testing.assert_allclose(logits, dense(x, scores), atol=1e-5)
    np.testing.assert_allclose(offsets, dense(x, regression), atol=1e-5)
    assert not np.allclose(head(regions, training=True)[0], logits)


def test_recognition_head():
    regions = np.random.default_rng(0).normal(size=(2, 3, 4, 20, 2)).astype("float32")
    head = layers.RecognitionHead(classes=37, filters=6, units=5)
    logits = head(regions)
    first, _, second, forward, backward, characters = head.layers
    x = relu(convolve(regions.reshape(6, 4, 20, 2), first)).reshape(6, 2, 2, 20, 6).max(axis=2)
    x = relu(convolve(x, second, same=False))[:, 0]
    x = np.concatenate([lstm(x, forward), lstm(x[:, ::-1], backward)[:, ::-1]], axis=-1)
    np.testing.assert_allclose(logits, dense(x, characters).reshape(2, 3, 19, 37), atol=1e-5)


def collapse(path):
    return [c for i, c in enumerate(path) if c and (i == 0 or c != path[i - 1])]


def test_ctc_loss_sums_all_paths_and_skips_texts_that_cannot_fit():
    logits = tf.Variable(np.random.default_rng(0).normal(size=(5, 4, 3)).astype("float32"))
    texts = [[1, 2], [1, 1, 2], [], [1, 1, 1], [1, 2, 1, 2, 1]]
    labels = np.array([text + [0] * (5 - len(text)) for text in texts])
    with tf.GradientTape() as tape:
        loss, counts = layers.CTCLoss()(labels, logits * 1)
    assert counts.numpy().tolist() == [True, True, False, False, False]
    odds = softmax(logits.numpy())
    for i in (0, 1):
        paths = [path for path in np.ndindex((3,) * 4) if collapse(path) == texts[i]]
        total = sum(odds[i, range(4), path].prod() for path in paths)
        assert float(loss[i]) == pytest.approx(-math.log(total), rel=1e-4)
    gradient = tape.gradient(loss, logits).numpy()
    assert not loss.numpy()[2:].any() and not gradient[2:].any() and np.isfinite(gradient).all()
    lengths = np.array([[2], [3]])  # Keras's old function has its blank last.
    old = tf.keras.backend.ctc_batch_cost(
        np.maximum(labels[:2] - 1, 0), np.roll(odds[:2], -1, axis=-1), np.full((2, 1), 4), lengths
    )
    np.testing.assert_allclose(loss[:2], old[:, 0], rtol=1e-4)


def test_best_path_decoder():
    logits = np.random.default_rng(0).normal(size=(50, 19, 3)).astype("float32")
    for read, path in zip(layers.BestPathDecoder()(logits).numpy(), logits.argmax(-1), strict=True):
        assert read.tolist() == collapse(path) + [0] * (19 - len(collapse(path)))


def test_box_crop_is_bilinear():
    x, y = np.meshgrid(np.arange(200), np.arange(90))
    ramp = np.float32(x + 2 * y)[None, ..., None]
    crop = layers.BoxCrop((16, 4))(ramp, np.float32([[[20, 10, 180, 50]]]))[0, ..., 0]
    expected = 10 * np.arange(16) + 20 * np.arange(4)[:, None]
    np.testing.assert_allclose(crop, expected * 255 / expected.max(), atol=0.01)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("Anchors", {"heights": (3, 4), "ratios": (2.5,), "unit": 1}),
        ("AnchorSampler", {"samples": 32, "positive_iou": 0.6}),
        ("BestPathDecoder", {}),
        ("BoxCrop", {"size": (8, 4)}),
        ("CTCLoss", {}),
        ("DetectionHead", {"units": 4, "dropout": 0.1}),
        ("Detections", {"count": 2, "margin": (0.1, 0.2), "voting": True}),
        ("NonMaxSuppression", {"count": 2}),
        ("PlateRPN", {"anchors": 2, "filters": 3}),
        ("ProposalMerging", {"jitter": (0.1, 0.2)}),
        ("ProposalNMS", {"count": 7}),
        ("RecognitionHead", {"classes": 5, "normalise": True}),
        ("RoIMaxPooling", {"bins": (2, 3), "stride": 8}),
    ],
)
def test_each_layer_is_serialisable(name, options):
    saved = keras.saving.serialize_keras_object(getattr(layers, name)(**options))
    config = keras.saving.deserialize_keras_object(saved).get_config()
    assert {key: config[key] for key in options} == options
