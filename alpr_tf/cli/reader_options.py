"""The options that choose a model, and how it runs."""

import argparse
from contextlib import nullcontext

from alpr_tf.cli.terminal import no_native_logs
from alpr_tf.core.presets import DEFAULT_MODEL
from alpr_tf.inference.reader import PlateReader
from alpr_tf.runtimes import RUNTIMES


def add_reader_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", default=DEFAULT_MODEL, metavar="M", help="a model's name or folder (%(default)s)"
    )
    parser.add_argument("--threads", type=int, metavar="N", help="photos at once (one a core)")
    parser.add_argument(
        "--runtime",
        choices=RUNTIMES,
        default=RUNTIMES[0],
        help="litert is int8 on the CPU (the default); keras is float, on a GPU if there is one",
    )
    paper = parser.add_argument_group("for the first paper's models")
    paper.add_argument(
        "--scale",
        type=int,
        action="append",
        metavar="PX",
        help="the shorter side at which to look at a photo; repeat it for a multi-scale test",
    )
    paper.add_argument(
        "--one-plate", action="store_true", help="keep the best plate, preferring 7 characters"
    )


def add_pattern_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--pattern",
        action="append",
        metavar="P",
        help="a layout to favour, such as LLDDLLL (L letter, D digit, A either); may be repeated",
    )


def open_reader(args: argparse.Namespace) -> PlateReader:
    patterns = [p for given in getattr(args, "pattern", None) or () for p in given.split(",")]
    with no_native_logs() if args.runtime == "litert" else nullcontext():
        return PlateReader(
            args.model,
            threads=args.threads,
            runtime=args.runtime,
            patterns=patterns,
            scales=args.scale or (),
            one_plate=args.one_plate,
        )
