"""Accuracy beside RapidOCR as photos get harder: a table and a plot."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from conditions import CONDITIONS, Spoil
from matplotlib.figure import Figure
from peer import Peer

from alpr_tf import PlateReader
from alpr_tf.cli.terminal import table
from alpr_tf.data.labels import Label, Sample, read_labels
from alpr_tf.evaluation.metrics import score
from alpr_tf.io.images import load_image


def measure(
    samples: Sequence[Sample], spoil: Spoil, step: float, reader: PlateReader, peer: Peer
) -> tuple[float, float]:
    """Both readers' folded accuracy on the spoilt photos."""
    ours, theirs = [], []
    for sample in samples:
        label = sample.plates[0]
        photo, box = spoil(load_image(sample.image, "RGB"), np.array(label.box), step)
        spoilt = replace(sample, plates=(Label(label.text, box),))
        ours.append((spoilt, reader.read(photo)))
        theirs.append((spoilt, peer.plates(peer.lines(photo[..., ::-1].copy()), spoilt)))
    return score(ours)["all"].folded or 0, score(theirs)["all"].folded or 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", type=Path, help="sets with one boxed plate a photo")
    parser.add_argument("--every", type=int, default=10, help="use every Nth photo (%(default)s)")
    parser.add_argument("--plot", type=Path, default=Path("hard-conditions.png"))
    parser.add_argument("--model", default="spotter")
    args = parser.parse_args()
    samples = [sample for data in args.data for sample in read_labels(data)][:: args.every]
    reader, peer = PlateReader(args.model), Peer(1)
    clean = measure(samples, lambda photo, box, _: (photo, box), 0, reader, peer)
    rows = [
        ["condition", "steps", "alpr-tf", "RapidOCR"],
        ["None", "", *(f"{v:.0f}" for v in clean)],
    ]
    figure = Figure((11, 5), layout="constrained")
    *panels, key = figure.subplots(2, 4, sharey=True).flat
    for condition, panel in zip(CONDITIONS, panels, strict=True):
        scores = [measure(samples, condition.spoil, s, reader, peer) for s in condition.steps]
        columns = (condition.steps, *zip(*scores, strict=True))
        rows.append([condition.name, *(" / ".join(f"{v:.0f}" for v in c) for c in columns)])
        lines = panel.plot(["none", *map(str, condition.steps)], [clean, *scores], marker="o")
        panel.set(title=condition.name, xlabel=condition.unit, ylim=(0, 103))
        panel.grid(alpha=0.3)
    key.axis("off")
    key.legend(
        lines, ["alpr-tf", "RapidOCR"], loc="center", title=f"% of {len(samples)} plates read"
    )
    figure.savefig(args.plot, dpi=80)
    print(table(rows))


if __name__ == "__main__":
    main()
