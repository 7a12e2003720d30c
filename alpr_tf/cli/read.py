"""Read the plates in photos and in folders of photos."""

import argparse
from pathlib import Path

from alpr_tf.cli.formats import PhotoPrinter, add_output_arguments
from alpr_tf.cli.inputs import inputs_of
from alpr_tf.cli.orientation_options import add_orientation_arguments, orientation_of
from alpr_tf.cli.output_options import add_overwrite_argument
from alpr_tf.cli.reader_options import add_pattern_argument, add_reader_arguments, open_reader
from alpr_tf.cli.terminal import complain, progress
from alpr_tf.cli.watch_options import add_watch_arguments, open_watch
from alpr_tf.core.errors import AlprError
from alpr_tf.core.plate import Result
from alpr_tf.io.images import SUFFIXES, Photo, save_pages
from alpr_tf.io.orientation import Orientation
from alpr_tf.io.outputs import OutputFolder

_ANNOTATED_SUFFIXES = (".jpg", ".jpeg", ".png")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PHOTO|FOLDER")
    add_output_arguments(parser, "photo")
    add_watch_arguments(parser)
    parser.add_argument("--annotate", type=Path, metavar="DIR", help="draw the readings into DIR")
    add_overwrite_argument(parser)
    add_orientation_arguments(parser)
    add_pattern_argument(parser)
    add_reader_arguments(parser)


def run(args: argparse.Namespace) -> int:
    reader, watch = open_reader(args), open_watch(args)
    inputs, failed = inputs_of(args.paths, SUFFIXES)
    orientation, folder = orientation_of(args), None
    if args.annotate:
        folder = OutputFolder(
            args.annotate, inputs, "annotate", _ANNOTATED_SUFFIXES, args.overwrite
        )
    printer = PhotoPrinter(args.format, watch)
    results = reader.read_many((item.path for item in inputs), rotate=args.rotate, flip=args.flip)
    for result in progress(results, len(inputs)):
        printer.print(result)
        if error := result.error or (folder and _annotate(result, orientation, folder)):
            complain(f"{result.source}: {error}")
            failed = True
    return int(failed)


def _annotate(result: Result, orientation: Orientation, folder: OutputFolder) -> str | None:
    from alpr_tf.inference.drawing import draw_plates

    source = str(result.source)
    try:
        pictures = map(orientation.apply, Photo(source).decode_pages("RGB"))
        plates = (page.plates for page in result.pages or [result])
        save_pages(map(draw_plates, pictures, plates), folder.targets[source], Path(source))
    except (AlprError, OSError) as error:
        return f"not annotated: {error}"
    return None
