"""Parsing a file's bytes in a graph."""

from typing import Any

import numpy as np
import tensorflow as tf


class Octets:
    """A string tensor, indexed by int64 offsets. Past its end, every byte is 0."""

    def __init__(self, data: Any) -> None:
        self.data = data
        self._values = tf.io.decode_raw(data + b"\0", tf.uint8)
        self.size = tf.size(self._values, tf.int64) - 1

    def number(self, at: Any, length: int = 1, little: Any = False) -> Any:
        """The unsigned numbers at offsets of any shape, big-endian unless `little`."""
        steps = np.arange(length)
        index = tf.minimum(tf.cast(at, tf.int64)[..., None] + steps, self.size)
        weights = tf.where(little, 256**steps, 256 ** steps[::-1])
        return tf.reduce_sum(tf.cast(tf.gather(self._values, index), tf.int64) * weights, axis=-1)

    def part(self, start: Any, length: Any) -> Any:
        start = tf.minimum(tf.cast(start, tf.int64), self.size)
        return tf.strings.substr(self.data, start, tf.cast(length, tf.int64))


def split_once(data: Any, marker: bytes) -> tuple[Any, Any]:
    """Whether a string holds `marker`, and what follows its first place there."""
    parts = tf.raw_ops.StringSplitV2(input=data[None], sep=marker, maxsplit=1).values
    found = tf.size(parts) > 1
    return found, tf.where(found, tf.concat([[b""], parts], axis=0)[-1], b"")
