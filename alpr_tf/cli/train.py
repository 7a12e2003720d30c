"""Train a model on your own labelled photos. The same command resumes a run that was cut short."""

import argparse
import json
import time
from dataclasses import asdict, fields
from pathlib import Path

from alpr_tf.cli.terminal import complain, no_native_logs, table
from alpr_tf.core.presets import DEFAULT_MODEL
from alpr_tf.families.registry import is_keras_file, open_preset
from alpr_tf.training.options import DEFAULT_MINUTES, PRECISIONS, Options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", nargs="+", metavar="DATA", help="labelled sets; for a classifier, class folders")
    add(
        "--from",
        dest="start",
        default=DEFAULT_MODEL,
        metavar="M",
        help="the model to start from, by name, folder or .keras file (%(default)s)",
    )
    add("--out", type=Path, required=True, metavar="DIR", help="a new folder for the model")
    add(
        "--minutes",
        type=float,
        default=DEFAULT_MINUTES,
        metavar="N",
        help="the time for everything, conversion and scoring included (%(default)g)",
    )
    add("--seed", type=int, default=0, help="fixes new weights and the augmentation (%(default)s)")
    add("--batch-size", type=int, metavar="N", help="examples a step, on each GPU or worker")
    add("--learning-rate", type=float, metavar="R", help="the peak rate")
    add(
        "--font",
        dest="fonts",
        action="append",
        default=[],
        metavar="PATH",
        help="a font file or folder for the rendered plates; may be repeated",
    )
    add(
        "--precision", choices=PRECISIONS, default="auto", help="auto mixes it where that is faster"
    )
    add("--workers", type=int, metavar="N", help="processes that make batches (some with a GPU)")
    add("--backbone", default=True, metavar="DIR", help="joint_vgg16's ImageNet start, offline")
    add("--json", action="store_true", help="print the scores as JSON")


def run(args: argparse.Namespace) -> int:
    began = time.monotonic()
    options = Options(**{field.name: getattr(args, field.name) for field in fields(Options)})
    if not is_keras_file(args.start):
        open_preset(args.start)  # A slip is told before TensorFlow loads.
    with no_native_logs():
        from alpr_tf.training import train

    outcome = train.run(args.data, args.start, args.out, options, began)
    if args.json:
        print(json.dumps(asdict(outcome), default=str, ensure_ascii=False))
    else:
        scores = {"before": outcome.before or {}, "after": outcome.after}
        names = list(dict.fromkeys([*outcome.after, *scores["before"]]))
        rows = [
            [when, *(f"{row[name]:.1f}" if name in row else "-" for name in names)]
            for when, row in scores.items()
        ]
        print(table([[f"{outcome.photos} validation photos", *names], *rows]))
    if outcome.kept_start:
        complain(
            f"training made the model worse, so {args.out} holds the starting model; "
            f"the trained one is in {args.out / 'rejected'}"
        )
    return 0
