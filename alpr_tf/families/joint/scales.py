"""The first paper's test protocol: a photo at several scales, merged, and its one-plate rule."""

from collections.abc import Callable
from typing import Any

from keras import ops

from alpr_tf.core.alphabet import BLANK
from alpr_tf.families.joint.config import PLATE_LENGTH, JointConfig
from alpr_tf.layers.anchors import pick
from alpr_tf.layers.ctc import best_path
from alpr_tf.layers.proposals import NonMaxSuppression, grown, vote

Found = dict[str, Any]


def read_at_scales(network: Callable[[Any], Found], pixels: Any, config: JointConfig) -> Found:
    """What the network finds in one photo, in its pixels and without a batch axis."""
    photo = ops.cast(pixels, "float32")[None]
    extent = ops.cast(ops.stack([ops.shape(pixels)[1], ops.shape(pixels)[0]]), "float32")
    frame, scales = ops.tile(extent, (2,)), []
    for side in config.test_sides:
        zoom = ops.minimum(side / ops.min(extent), config.longest_side / ops.max(extent))
        size = ops.maximum(ops.round(extent * ops.minimum(zoom, config.max_zoom)), 1.0)
        width, height = ops.unstack(ops.cast(size, "int32"), 2)
        found = network(ops.image.resize(photo, (height, width), antialias=True))
        box = ops.clip(found["box"] * ops.tile(extent / size, (2,)), 0.0, frame)
        scales.append({**found, "box": box, "weight": found["score"] * size[0]})
    found = {key: ops.concatenate([s[key] for s in scales], axis=1) for key in scales[0]}
    found = {key: values[0] for key, values in _merged(found, config).items()}
    found["box"] = ops.clip(grown(found["box"], config.box_margin), 0.0, frame)
    return {**found, "score": _one_plate(found)} if config.one_plate else found


def _merged(found: Found, config: JointConfig) -> Found:
    """NMS. With voting, the scales share a plate's box, and the surest one gives its text."""
    merge = NonMaxSuppression(config.max_plates, config.merge_iou)
    index, score = merge(found["box"], found["score"])
    merged = {"score": score, "box": pick(found["box"], index)}
    if config.voting:
        merged["box"], voted = vote(merged["box"], found["box"], found["weight"])
    if "text" in found:
        if config.voting:
            sureness = ops.sum(ops.max(ops.log_softmax(found["text"]), axis=-1), axis=-1)
            index = ops.argmin(ops.where(voted, -sureness[:, None], 1e9), axis=-1)
        merged["text"] = pick(found["text"], index)
    return merged


def _one_plate(found: Found) -> Any:
    """The scores with all but one at 0: the best plate of seven characters, or else the best."""
    score = rank = found["score"]
    if "text" in found:
        lengths = ops.sum(ops.cast(best_path(found["text"]) != BLANK, "int32"), axis=-1)
        rank = ops.where(ops.logical_and(lengths == PLATE_LENGTH, score > 0), score + 1, score)
    return score * ops.one_hot(ops.argmax(rank), score.shape[0])
