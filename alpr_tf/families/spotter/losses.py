"""The losses of `spotter`'s detector and reader."""

from typing import Any

from keras import ops

from alpr_tf.core.alphabet import BLANK
from alpr_tf.core.cells import STRIDE, Target, cell_centres, cell_corners, cell_sizes
from alpr_tf.core.geometry import UNIT, enclosing_box, iou
from alpr_tf.layers.ctc import starts_of, two_row_ctc_loss
from alpr_tf.layers.fusion import flatten_cells
from alpr_tf.layers.losses import softened, weighted_mean

UNTAUGHT = -1e3
"""The teacher's logit for a character that it lacks."""
_TEMPERATURE, _MARGIN = 2.0, 6.0
_PLATE_WEIGHT, _CROP_CORNER_WEIGHT, _PART_WEIGHT, _GAP_WEIGHT = 2.0, 15.0, 2.0, 1.0

# A plate's core reaches this share of each side from its centre, within these limits in pixels.
_CORE_SHARE, _CORE_PIXELS = 0.22, (6.0, 18.0)
_NEAR, _NOWHERE = 1.5, 1e3  # In cores. Cells that are near learn corners, and others "no plate".
_IGNORED_REACH = 0.6  # From an ignored plate's centre, in its sides.
_EMPHASIS = (1.5, 0.75)  # Across and down: a slip sideways loses a character.
_BOX_WEIGHT, _WEAK_WEIGHT = 0.7, 0.1  # For a box label: its bounds; and its corners and twist.
_SIZE_WEIGHT, _WORST_ERROR = 0.1, 10.0
_IOU_BONUS, _LEAST_QUALITY = 0.15, 0.3  # A positive cell's wanted score, from its IoU.


def _plate_axes(outlines: Any) -> tuple[Any, Any, Any]:
    """The centre, width vector and height vector `(..., 2)` of outlines `(..., 4, 2)`."""
    a, b, c, d = (outlines[..., i, :] for i in range(4))
    return (a + b + c + d) / 4, (b - a + c - d) / 2, (d - a + c - b) / 2


def _along(steps: Any, across: Any, down: Any) -> Any:
    """Pixel steps `(..., 2)` as multiples of a plate's width and height vectors."""

    def cross(p: Any, q: Any) -> Any:
        return p[..., 0] * q[..., 1] - p[..., 1] * q[..., 0]

    size = ops.maximum(cross(across, down), 1.0)[..., None]
    return ops.stack([cross(steps, down), cross(across, steps)], axis=-1) / size


def _core(sides: Any) -> Any:
    return ops.clip(_CORE_SHARE * sides, *_CORE_PIXELS)


def detector_losses(cells: dict[str, Any], outlines: Any, targets: Any) -> tuple[Any, Any]:
    """The score loss and the corner loss, for outlines `(B, P, 4, 2)` and `Target`s `(B, P)`.

    Cells near a plate's centre learn the IoU of their own corners as their score. A `BOX` outline
    only bounds the corners, along its own axes, so it may be turned with its photo and never
    teaches that plates are level.
    """
    _, rows, columns, _ = ops.shape(cells["score"])
    logits, log_sizes, offsets = (flatten_cells(cells[k]) for k in ("score", "size", "offsets"))
    index = ops.cast(ops.arange(rows * columns), "float32")
    centres = cell_centres(index, ops.cast(columns, "float32"), ops)

    middle, across, down = (v[:, None] for v in _plate_axes(outlines))  # (B, 1, P, 2)
    sides = ops.stack([ops.norm(across, axis=-1), ops.norm(down, axis=-1)], axis=-1)
    steps = centres[None, :, None] - middle  # (B, cells, P, 2)
    away = ops.abs(_along(steps, across, down))
    distance = ops.max(away * sides / _core(sides), axis=-1)
    distance = ops.where(targets[:, None] == int(Target.NONE), _NOWHERE, distance)
    ignored = ops.logical_and(
        targets[:, None] == int(Target.IGNORED), ops.max(away, axis=-1) < _IGNORED_REACH
    )
    nearest, distance = ops.argmin(distance, axis=-1), ops.min(distance, axis=-1)
    target = ops.take_along_axis(targets, nearest, axis=1)
    outline = ops.take_along_axis(outlines, nearest[..., None, None], axis=1)
    exact = target == int(Target.CORNERS)
    taught = ops.logical_or(exact, target == int(Target.BOX))
    positive = ops.logical_and(taught, distance < 1)
    negative = ops.logical_and(distance >= _NEAR, ops.logical_not(ops.any(ignored, axis=-1)))

    middle, across, down = (v[..., None, :] for v in _plate_axes(outline))
    corners = cell_corners(centres[None], log_sizes, offsets, ops)
    guess, truth = (_along(c - middle, across, down) for c in (corners, outline))
    emphasis = ops.convert_to_tensor(_EMPHASIS)
    corner_error = ops.mean(ops.abs(guess - truth) * emphasis, axis=(-2, -1))
    guess_box, true_box = enclosing_box(guess, ops), enclosing_box(truth, ops)
    box_error = ops.mean(ops.abs(guess_box - true_box) * ops.tile(emphasis, (2,)), axis=-1)
    twist = ops.mean(
        ops.abs(ops.sum(ops.multiply(guess, (2 * UNIT - 1).prod(1)[:, None]), axis=-2)), axis=-1
    )
    loose_error = _BOX_WEIGHT * box_error + _WEAK_WEIGHT * (corner_error + twist)
    error = ops.where(exact, corner_error, loose_error)
    box = enclosing_box(outline, ops)
    size_error = ops.log(cell_sizes(log_sizes, ops) / (box[..., 2:] - box[..., :2]))
    error = error + _SIZE_WEIGHT * ops.mean(ops.abs(size_error), axis=-1)
    # Large plates own more cells. Even that out, so that small ones count as much.
    share = STRIDE / _core(ops.norm(across[..., 0, :], axis=-1))
    near = ops.where(ops.logical_and(taught, distance < _NEAR), share, 0.0)
    corner_loss = weighted_mean(ops.minimum(error, _WORST_ERROR), near)

    quality = ops.stop_gradient(
        ops.clip(_IOU_BONUS + iou(guess_box, true_box, ops), _LEAST_QUALITY, 1.0)
    )
    wanted = ops.where(positive, quality, 0.0)
    focal = ops.binary_crossentropy(wanted, logits[..., 0], from_logits=True) * ops.square(
        wanted - ops.sigmoid(logits[..., 0])
    )
    positives = ops.where(positive, share, 0.0)
    weights = ops.where(negative, 1.0, positives)
    return ops.sum(focal * weights) / ops.maximum(ops.sum(positives), 1.0), corner_loss


def reader_losses(
    reading: dict[str, Any], truth: dict[str, Any], knee: float | None = None
) -> tuple[Any, Any]:
    """The text loss, and the loss for judging whether and where a crop holds a plate."""
    has_text = truth["text"][:, 0] != BLANK
    text = softened(two_row_ctc_loss(truth["text"], reading["text"], truth["first_row"]), knee)
    plate = ops.binary_crossentropy(truth["is_plate"], reading["plate"][:, 0], from_logits=True)
    moved = ops.reshape(reading["corners"], (-1, 4, 2)) - ops.subtract(truth["crop_corners"], UNIT)
    corners = weighted_mean(ops.mean(ops.abs(moved), axis=(1, 2)), truth["has_corners"])
    return weighted_mean(text, has_text), _PLATE_WEIGHT * ops.mean(
        plate
    ) + _CROP_CORNER_WEIGHT * corners


def part_loss(reading: dict[str, Any], truth: dict[str, Any]) -> Any:
    """The loss for judging whether a plate's text is all there to read."""
    loss = ops.binary_crossentropy(truth["part"], reading["part"][:, 0], from_logits=True)
    return _PART_WEIGHT * weighted_mean(loss, truth["has_part"])


def gap_loss(reading: dict[str, Any], truth: dict[str, Any], is_right: Any) -> Any:
    """The loss for the gaps of texts that were read right: only their steps are known."""
    starts = starts_of(ops.argmax(reading["text"], axis=-1))
    position = ops.clip(ops.cumsum(starts, axis=1) - 1, 0, truth["gaps"].shape[1] - 1)
    wanted = ops.take_along_axis(truth["gaps"], position, axis=1)
    loss = ops.binary_crossentropy(wanted, reading["gaps"], from_logits=True)
    known = ops.where(is_right, truth["has_gaps"], 0.0)
    return _GAP_WEIGHT * weighted_mean(loss, ops.cast(starts, "float32") * known[:, None])


def distillation_loss(logits: Any, teacher_logits: Any, has_teacher: Any) -> Any:
    """How far CTC logits `(N, T, C)` have moved from a teacher's: their softened divergence.

    Characters that the teacher lacks must lose by a margin. Without one, Cyrillic letters turn up
    on real plates in place of the Latin ones that look the same.
    """
    logits = logits + _MARGIN * ops.cast(teacher_logits <= UNTAUGHT, "float32")
    student, teacher = (ops.log_softmax(x / _TEMPERATURE) for x in (logits, teacher_logits))
    divergence = ops.sum(ops.exp(teacher) * (teacher - student), axis=(1, 2))
    return _TEMPERATURE * weighted_mean(divergence, has_teacher)
