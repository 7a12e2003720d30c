"""Pictures of a classifier's results: confusion matrices, misread characters, training curves."""

import io
import math
from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from alpr_tf.core.alphabet import BACKGROUND
from alpr_tf.evaluation.characters import CharacterScores
from alpr_tf.io.characters import load_character

MOST_MISREAD = 96
_COLUMNS = 12


def png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=100)
    return buffer.getvalue()


def _short(name: str | None) -> str:
    return "bg" if name == BACKGROUND else str(name).replace("$", r"\$")


def confusion_figure(results: Mapping[str, CharacterScores]) -> Figure:
    """A matrix a model. The shade is the share of the row, and mistakes are counted in red."""
    columns = min(2, len(results))
    rows = math.ceil(len(results) / columns)
    figure = Figure((6 * columns, 6 * rows), layout="constrained")
    for i, (title, scores) in enumerate(results.items(), 1):
        axes, counts = figure.add_subplot(rows, columns, i), scores.confusion
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1.3)
        for true, said in np.argwhere(counts * (1 - np.eye(len(counts)))):
            axes.text(said, true, counts[true, said], c="red", size=7, ha="center", va="center")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks(range(len(counts)), map(_short, scores.classes), size=7)
        axes.set(title=f"{title}: {scores.accuracy:.2f}%", xlabel="answer", ylabel="true class")
    return figure


def misread_figure(results: Mapping[str, CharacterScores]) -> Figure:
    """Each model's most confident mistakes, labelled "true class → answer"."""
    shown = [scores.mistakes[:MOST_MISREAD] for scores in results.values()]
    rows = [max(1, math.ceil(len(mistakes) / _COLUMNS)) for mistakes in shown]
    heights = [count + 0.6 for count in rows]
    figure = Figure((_COLUMNS, sum(heights)))
    parts = figure.subfigures(len(rows), squeeze=False, height_ratios=heights)[:, 0]
    for (title, scores), mistakes, count, part in zip(
        results.items(), shown, rows, parts, strict=True
    ):
        part.subplots_adjust(0.01, 0.01, 0.99, count / (count + 0.6) - 0.01, hspace=0.4)
        part.suptitle(f"{title}: {len(mistakes)} of {len(scores.mistakes)} mistakes", y=1)
        for i, (true, answer) in enumerate(mistakes, 1):
            axes = part.add_subplot(count, _COLUMNS, i)
            axes.imshow(load_character(str(answer.source)), cmap="gray", vmin=0, vmax=255)
            axes.set_title(f"{_short(true)} → {_short(answer.label)}", size=9, pad=2)
            axes.set_axis_off()
    return figure


def curves_figure(histories: Mapping[str, Mapping[str, list[float]]]) -> Figure:
    """The error rates of each model by epoch, from Keras's histories."""
    figure = Figure((10, 3.6), layout="constrained")
    sides = {"accuracy": "Training, with dropout", "val_accuracy": "Validation"}
    for axes, (key, title) in zip(figure.subplots(1, 2), sides.items(), strict=True):
        for name, history in histories.items():
            errors = 100 * (1 - np.array(history[key]))
            axes.plot(range(1, len(errors) + 1), errors, marker=".", label=name)
        axes.set(title=title, xlabel="epoch", ylabel="error rate (%)", ylim=(0, 25))
        axes.locator_params("x", integer=True)
        axes.grid(alpha=0.3)
        axes.legend()
    return figure
