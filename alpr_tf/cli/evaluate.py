"""Score a model on a labelled set."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from alpr_tf.cli.data_common import DATA_HELP
from alpr_tf.cli.output_options import add_overwrite_argument
from alpr_tf.cli.reader_options import add_pattern_argument, add_reader_arguments, open_reader
from alpr_tf.cli.terminal import complain, progress, table
from alpr_tf.core.errors import AlprError
from alpr_tf.core.plate import Plate
from alpr_tf.families.registry import open_model
from alpr_tf.io.outputs import check_outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help=DATA_HELP)
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    parser.add_argument(
        "--report",
        type=Path,
        metavar="FILE.html",
        help="write a page with the scores, confusions, calibration and worst mistakes",
    )
    add_overwrite_argument(parser)
    add_pattern_argument(parser)
    add_reader_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.report:
        if args.report.suffix.lower() not in (".html", ".htm") or args.report.is_dir():
            raise AlprError(f"{args.report}: the report must be a file whose name ends in .html")
        check_outputs([args.report], inputs=[args.data], overwrite=args.overwrite)
    if open_model(args.model).config.is_classifier:
        from alpr_tf.cli import evaluate_characters

        return evaluate_characters.run(args)
    return _evaluate_plates(args)


def _evaluate_plates(args: argparse.Namespace) -> int:
    from alpr_tf.data.checks import box_problems
    from alpr_tf.data.labels import Sample, read_labels
    from alpr_tf.evaluation.evaluate import read_samples
    from alpr_tf.evaluation.metrics import score
    from alpr_tf.evaluation.report import PlateReport

    samples, failed, report = read_labels(args.data), [], PlateReport()

    def readings() -> Iterator[tuple[Sample, list[Plate]]]:
        for sample, result in progress(read_samples(open_reader(args), samples), len(samples)):
            if result.error:
                complain(f"{sample.origin}: {sample.image}: {result.error}")
                failed.append(sample)
            else:
                for problem in box_problems(sample, result.width, result.height):
                    complain(str(problem))
            plates = result.first_page.plates  # Labels describe the first page.
            if args.report:
                report.add(sample, plates)
            yield sample, plates

    scores = {subset: asdict(values) for subset, values in score(readings()).items()}
    rows = [[subset, *(_cell(*item) for item in row.items())] for subset, row in scores.items()]
    rows.insert(0, ["subset", *scores["all"]])
    print(json.dumps(scores, ensure_ascii=False) if args.json else table(rows))
    if args.report:
        report.write(args.report, f"{args.model} on {args.data}", rows)
    return int(bool(failed))


def _cell(name: str, value: float | None) -> str:
    if value is None:
        return "-"
    return str(value) if isinstance(value, int) else f"{value:.{2 if name == 'extra' else 1}f}"
