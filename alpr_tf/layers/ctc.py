"""Connectionist temporal classification. Class 0 is the blank, and pads labels."""

from typing import Any

import keras
from keras import ops

from alpr_tf.core.alphabet import BLANK

_NEVER = -1e3


def ctc_loss(labels: Any, logits: Any) -> Any:
    """Minus the log probability `(N,)` of labels `(N, L)` under logits `(N, T, C)`."""
    labels = ops.cast(labels, "int32")
    lengths = ops.sum(ops.cast(labels != BLANK, "int32"), axis=-1)
    steps = ops.ones_like(lengths) * logits.shape[1]
    # The loss's time grows with the classes, so it sees only the blank and each label's own.
    wanted = ops.pad(labels, ((0, 0), (1, 0)), constant_values=BLANK)
    chosen = ops.matmul(ops.log_softmax(logits), ops.one_hot(wanted, logits.shape[-1], axis=1))
    first_place = ops.argmax(ops.cast(labels[..., None] == wanted[:, None], "int32"), axis=-1)
    loss = ops.ctc_loss(first_place, chosen, lengths, steps, mask_index=BLANK)
    return loss - ops.sum(ops.logsumexp(chosen, axis=-1), axis=-1)  # Undoes its own softmax.


def two_row_ctc_loss(labels: Any, logits: Any, first_row: Any) -> Any:
    """CTC over two rows of steps, with `first_row (N,)` characters in the first; 0 if unknown.

    Left alone, CTC squeezes both rows of a plate into the first row of steps. So a class for the
    row break joins the label, and only a step put between the rows can emit it.
    """
    _, steps, classes = logits.shape
    known = first_row[:, None] > 0
    padded = ops.pad(ops.cast(labels, "int32"), ((0, 0), (0, 1)))
    after = ops.arange(padded.shape[1])[None] - first_row[:, None]
    broken = ops.where(after < 0, padded, ops.where(after == 0, classes, ops.roll(padded, 1, 1)))
    between = _NEVER * (1 - ops.one_hot(ops.where(known, classes, BLANK), classes + 1))
    logits = ops.pad(logits, ((0, 0), (0, 0), (0, 1)), constant_values=_NEVER)
    logits = ops.concatenate([logits[:, : steps // 2], between, logits[:, steps // 2 :]], axis=1)
    return ctc_loss(ops.where(known, broken, padded), logits)


def starts_of(path: Any) -> Any:
    """1 at each step of a path `(..., T)` at which a new character starts, and else 0."""
    before = ops.concatenate([ops.zeros_like(path[..., :1]), path[..., :-1]], axis=-1)
    return ops.cast(ops.logical_and(path != BLANK, path != before), "int32")


def best_path(logits: Any) -> Any:
    """The likeliest class of each step, without repeats and blanks: `(..., T)`, padded."""
    path = ops.cast(ops.argmax(logits, axis=-1), "int32")
    starts = starts_of(path)
    place = ops.one_hot(ops.cumsum(starts, axis=-1) - 1, logits.shape[-2], dtype="int32")
    return ops.sum(place * (path * starts)[..., None], axis=-2)


@keras.saving.register_keras_serializable("alpr_tf")
class CTCLoss(keras.layers.Layer):
    """`ctc_loss` of labels `(..., L)` and logits `(..., T, C)`, and whether each text counts.

    An empty text, or one that needs more than T steps, does not count and has the loss 0.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"dtype": "float32", **options})

    def call(self, labels: Any, logits: Any) -> tuple[Any, Any]:
        written = ops.cast(labels != BLANK, "int32")
        repeats = written[..., 1:] * ops.cast(labels[..., 1:] == labels[..., :-1], "int32")
        steps = ops.sum(written, axis=-1) + ops.sum(repeats, axis=-1)
        counts = ops.logical_and(steps > 0, steps <= logits.shape[-2])
        labels = ops.reshape(ops.where(counts[..., None], labels, BLANK), (-1, labels.shape[-1]))
        loss = ctc_loss(labels, ops.reshape(logits, (-1, *logits.shape[-2:])))
        return ops.where(counts, ops.reshape(loss, ops.shape(counts)), 0.0), counts

    def compute_output_spec(self, labels: Any, logits: Any) -> tuple[Any, Any]:
        return keras.KerasTensor(labels.shape[:-1]), keras.KerasTensor(labels.shape[:-1], "bool")


@keras.saving.register_keras_serializable("alpr_tf")
class BestPathDecoder(keras.layers.Layer):
    """`best_path` as a layer."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"dtype": "float32", **options})

    def call(self, logits: Any) -> Any:
        return best_path(logits)


def is_read_right(labels: Any, logits: Any) -> Any:
    """Whether the best path through logits `(..., T, C)` spells labels `(..., L)`."""
    read, none = best_path(logits), [(0, 0)] * (len(labels.shape) - 1)
    return ops.all(
        ops.pad(read, [*none, (0, labels.shape[-1])])
        == ops.pad(ops.cast(labels, "int32"), [*none, (0, read.shape[-1])]),
        axis=-1,
    )
