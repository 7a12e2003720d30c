"""Read the plates in photos and in folders of photos."""

import argparse
from pathlib import Path

from alpr_tf.cli.common import add_reader_arguments, complain, open_reader, progress, say
from alpr_tf.cli.formats import FORMATS
from alpr_tf.core.errors import AlprError
from alpr_tf.core.folders import find_inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PHOTO|FOLDER")
    formats = parser.add_mutually_exclusive_group()
    for name, text in (("json", "one JSON line a photo"), ("csv", "one CSV row a plate")):
        formats.add_argument(
            f"--{name}", dest="format", action="store_const", const=name, help=text
        )
    parser.add_argument("--annotate", type=Path, metavar="DIR", help="draw the readings into DIR")
    add_reader_arguments(parser)


def run(args: argparse.Namespace) -> int:
    reader, output = open_reader(args), FORMATS[args.format or "table"]
    inputs = list(find_inputs(args.paths))
    fruitful = {item.root or item.path for item in inputs}
    empty = [path for path in args.paths if path not in fruitful]
    annotator = None
    if args.annotate:
        from alpr_tf.inference.annotation import Annotator

        annotator = Annotator(args.annotate, inputs)
    for folder in empty:
        complain(f"{folder}: no photos in this folder")
    failed = bool(empty)
    if output.header:
        say(output.header)
    for result in progress(reader.read_many(item.path for item in inputs), len(inputs)):
        for line in output.lines(result):
            say(line)
        error = result.error
        if annotator and not error:
            try:
                annotator.write(str(result.source), result.plates)
            except (AlprError, OSError) as failure:
                error = f"not annotated: {failure}"
        if error:
            complain(f"{result.source}: {error}")
            failed = True
    return int(failed)
