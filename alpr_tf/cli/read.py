"""Read the plates in photos and in folders of photos."""

import argparse
from pathlib import Path

from alpr_tf.cli import common
from alpr_tf.cli.formats import PhotoPrinter
from alpr_tf.core.errors import AlprError
from alpr_tf.core.images import SUFFIXES, load_image, save_image
from alpr_tf.core.outputs import OutputFolder
from alpr_tf.core.plate import Result
from alpr_tf.inference.watch import WatchList

_ANNOTATED_SUFFIXES = (".jpg", ".jpeg", ".png")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PHOTO|FOLDER")
    common.add_output_arguments(parser, "photo")
    parser.add_argument("--annotate", type=Path, metavar="DIR", help="draw the readings into DIR")
    common.add_pattern_argument(parser)
    common.add_reader_arguments(parser)


def run(args: argparse.Namespace) -> int:
    reader, watch = common.open_reader(args), WatchList(args.watch) if args.watch else None
    inputs, failed = common.inputs_of(args.paths, SUFFIXES)
    folder = args.annotate and OutputFolder(args.annotate, inputs, "annotate", _ANNOTATED_SUFFIXES)
    printer = PhotoPrinter(args.format, watch)
    for result in common.progress(reader.read_many(item.path for item in inputs), len(inputs)):
        printer.print(result)
        if error := result.error or (folder and _annotate(result, folder)):
            common.complain(f"{result.source}: {error}")
            failed = True
    return int(failed)


def _annotate(result: Result, folder: OutputFolder) -> str | None:
    from alpr_tf.inference.drawing import draw_plates

    source = str(result.source)
    try:
        save_image(draw_plates(load_image(source, "RGB"), result.plates), folder.target(source))
    except (AlprError, OSError) as error:
        return f"not annotated: {error}"
    return None
