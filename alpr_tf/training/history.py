"""A run's logs as JSON lines, and as a picture."""

import json
from pathlib import Path

from alpr_tf.core.files import atomic

HISTORY = "history.jsonl"


def read_history(folder: Path) -> list[dict[str, float]]:
    """The logs of each epoch, without a last line that a kill cut short."""
    file = folder / HISTORY
    lines = file.read_text("utf-8").split("\n")[:-1] if file.exists() else []
    return [json.loads(line) for line in lines]


def draw_curves(history: list[dict[str, float]], file: Path) -> None:
    """Loss and accuracy against minutes, for training and validation batches."""
    from matplotlib.figure import Figure

    logged = {name for row in history for name in row}
    names = ["loss", *sorted(logged & {"accuracy", "plate_accuracy"})]
    figure = Figure((4.5 * len(names), 3.4))
    figure.subplots_adjust(0.14 / len(names), 0.15, 0.98, 0.9)
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        for key, label, line in ((name, "training", ".-"), (f"val_{name}", "validation", "o-")):
            points = [(row["minutes"], row[key]) for row in history if key in row]
            axes.plot([x for x, _ in points], [y for _, y in points], line, label=label)
        axes.set(title=name.replace("_", " "), xlabel="minutes")
        axes.set_ylim(0, None if name == "loss" else 1.02)
        axes.legend()
    with atomic(file) as draft:
        figure.savefig(draft)
