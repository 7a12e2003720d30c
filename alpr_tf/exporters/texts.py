"""Texts in a graph: their probability, and their spelling."""

from typing import Any

import tensorflow as tf

from alpr_tf.core.alphabet import BLANK
from alpr_tf.exporters.loops import rows_where


def best_classes(probabilities: Any) -> Any:
    """The best path through `(T, C)`, padded. `layers.ctc.best_path` has ops that ONNX lacks."""
    path = tf.argmax(probabilities, axis=1, output_type=tf.int32)
    starts = (path != BLANK) & (path != tf.pad(path[:-1], [(1, 0)], constant_values=BLANK))
    padded = tf.concat([rows_where(path, starts), tf.fill(path.shape, BLANK)], axis=0)
    return tf.reshape(padded[: path.shape[0]], path.shape)


def text_probability(probabilities: Any, classes: Any) -> Any:
    """The twin of `core.ctc.text_probability`, for `(T, C)` and padded classes."""
    length = tf.reduce_sum(tf.cast(classes != BLANK, tf.int32))
    pairs = tf.stack([tf.fill(tf.shape(classes), BLANK), classes], axis=1)
    states = tf.pad(tf.reshape(pairs, (-1,)), [(0, 1)], constant_values=BLANK)[: 2 * length + 1]
    index = tf.range(2 * length + 1)
    ahead = index[None] - index[:, None]
    moves = (ahead == 0) | (ahead == 1) | ((ahead == 2) & (states[None] != states[:, None]))
    steps = tf.cast(moves, tf.float32) * tf.gather(probabilities, states, axis=1)[:, None]
    while (count := steps.shape[0]) > 1:
        paired = steps[:-1:2] @ steps[1::2]
        steps = tf.concat([paired, steps[-1:]], axis=0) if count % 2 else paired
    return tf.minimum(
        1.0, tf.reduce_sum(steps[0, 0] * tf.cast(index >= 2 * length - 1, tf.float32))
    )


def spell(classes: Any, alphabet: str) -> Any:
    """Strings `(N,)` from padded classes `(N, T)`."""
    return tf.strings.reduce_join(tf.gather(["", *alphabet], classes), axis=-1)
