"""Texts in a graph: their probability, and their spelling."""

from functools import partial
from types import SimpleNamespace
from typing import Any

import tensorflow as tf
from keras import ops

from alpr_tf.core.alphabet import BLANK
from alpr_tf.graph_ops.loops import rows_where

GRAPH_OPS = SimpleNamespace(
    **vars(ops) | {"argmax": partial(tf.argmax, output_type=tf.int32), "take": tf.gather}
)
"""`keras.ops`, whose own argmax takes a float's bits apart, which neither LiteRT nor ONNX can."""


def at_starts(values: Any, path: Any) -> Any:
    """Integers `(T,)` at the steps where a path's characters start, padded with zeros."""
    starts = (path != BLANK) & (path != tf.pad(path[:-1], [(1, 0)], constant_values=BLANK))
    padded = tf.concat([rows_where(values, starts), tf.zeros(path.shape, tf.int32)], axis=0)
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


def spell(classes: Any, alphabet: str, gaps: Any = None) -> Any:
    """Strings `(N,)` from padded classes `(N, T)`, with a space where `gaps (N, T)` is 1."""
    characters = tf.gather(["", *alphabet], classes)
    if gaps is not None:
        characters = tf.strings.join([tf.gather(["", " "], gaps), characters])
    return tf.strings.reduce_join(characters, axis=-1)
