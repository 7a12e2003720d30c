"""Loops in a graph, made only of ops that ONNX has too."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf


def each(function: Callable[[Any], Any], items: Any, spec: Any) -> Any:
    """`function` of each row of `items`, stacked. `spec` describes one result, and both may nest.

    No rows cost next to nothing, so this also skips work that no candidate needs.
    """
    nested = tf.nest.map_structure
    count = tf.shape(tf.nest.flatten(items)[0])[0]

    def step(i: Any, done: Any) -> tuple[Any, Any]:
        result = function(nested(lambda rows: tf.gather(rows, i), items))
        return i + 1, nested(lambda rows, row: tf.concat([rows, row[None]], 0), done, result)

    empty = nested(lambda one: tf.zeros((0, *one.shape), one.dtype), spec)
    shapes = tf.TensorShape(()), nested(lambda one: tf.TensorShape((None, *one.shape)), spec)
    return tf.while_loop(lambda i, _: i < count, step, (0, empty), shapes, parallel_iterations=1)[1]


def rows_at(rows: Any, index: Any) -> Any:
    return tf.nest.map_structure(lambda values: tf.gather(values, index), rows)


def rows_where(rows: Any, wanted: Any) -> Any:
    return rows_at(rows, tf.where(wanted)[:, 0])


def falling_order(values: Any) -> Any:
    """A stable sort's indices."""
    return tf.math.top_k(values, tf.size(values)).indices
