"""Name the character in each picture of one character, or answer "background"."""

import argparse
import json

from alpr_tf.cli.inputs import inputs_of
from alpr_tf.cli.terminal import complain, no_native_logs, pad, printable, progress, say
from alpr_tf.families.characters.config import DEFAULT_CLASSIFIER
from alpr_tf.inference.classifier import CharacterClassifier
from alpr_tf.io.images import SUFFIXES
from alpr_tf.runtimes import RUNTIMES

_WIDTH = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="IMAGE|FOLDER")
    parser.add_argument("--json", action="store_true", help="one JSON line a picture")
    parser.add_argument(
        "--model",
        default=DEFAULT_CLASSIFIER,
        metavar="M",
        help="a classifier's name or folder (%(default)s)",
    )
    parser.add_argument("--threads", type=int, metavar="N", help="batches at once (1)")
    parser.add_argument(
        "--runtime",
        choices=RUNTIMES,
        default=RUNTIMES[0],
        help="litert is int8 (the default); keras is float",
    )


def open_classifier(args: argparse.Namespace) -> CharacterClassifier:
    with no_native_logs():
        return CharacterClassifier(args.model, threads=args.threads, runtime=args.runtime)


def run(args: argparse.Namespace) -> int:
    classifier = open_classifier(args)
    inputs, failed = inputs_of(args.paths, SUFFIXES)
    if not args.json:
        _row("LABEL", "CONFIDENCE", "SOURCE")
    for result in progress(classifier.classify_many(i.path for i in inputs), len(inputs)):
        if args.json:
            say(json.dumps(result.to_dict(), ensure_ascii=False))
        elif result.label is not None:
            _row(result.label, f"{result.confidence:.2f}", str(result.source))
        if result.error:
            complain(f"{result.source}: {result.error}")
            failed = True
    return int(failed)


def _row(*cells: str) -> None:
    say("  ".join(pad(printable(cell), _WIDTH) for cell in cells).rstrip())
