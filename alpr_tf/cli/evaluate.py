"""Score a model on a labelled set."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import asdict

from alpr_tf.cli.common import (
    add_pattern_argument,
    add_reader_arguments,
    complain,
    open_reader,
    progress,
    table,
)
from alpr_tf.core.plate import Plate
from alpr_tf.data.labels import Sample, read_labels
from alpr_tf.evaluation.evaluate import read_samples
from alpr_tf.evaluation.metrics import score


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a labels.jsonl, or a folder that holds some")
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    add_pattern_argument(parser)
    add_reader_arguments(parser)


def run(args: argparse.Namespace) -> int:
    samples, failed = read_labels(args.data), []

    def readings() -> Iterator[tuple[Sample, list[Plate]]]:
        for sample, result in progress(read_samples(open_reader(args), samples), len(samples)):
            if result.error:
                complain(f"{sample.origin}: {sample.image}: {result.error}")
                failed.append(sample)
            yield sample, result.plates

    scores = {subset: asdict(values) for subset, values in score(readings()).items()}
    if args.json:
        print(json.dumps(scores, ensure_ascii=False))
    else:
        rows = [[subset, *(_cell(*item) for item in row.items())] for subset, row in scores.items()]
        print(table([["subset", *scores["all"]], *rows]))
    return int(bool(failed))


def _cell(name: str, value: float | None) -> str:
    if value is None:
        return "-"
    return str(value) if isinstance(value, int) else f"{value:.{2 if name == 'extra' else 1}f}"
