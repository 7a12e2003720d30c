"""Cover the plates in photos, folders and videos, and drop their metadata."""

import argparse
from itertools import chain
from pathlib import Path

from alpr_tf.cli.inputs import inputs_of
from alpr_tf.cli.output_options import add_overwrite_argument
from alpr_tf.cli.reader_options import add_reader_arguments, open_reader
from alpr_tf.cli.terminal import complain, printable, progress, say
from alpr_tf.core.errors import AlprError, ImageError
from alpr_tf.core.parallel import ordered_map
from alpr_tf.io.folders import MEDIA_SUFFIXES, WRITABLE_VIDEO_SUFFIXES, is_video
from alpr_tf.io.images import MAX_PIXELS, SUFFIXES, count_pixels
from alpr_tf.io.outputs import OutputFolder, check_outputs
from alpr_tf.redaction.photos import Redactor

_KEPT = SUFFIXES | set(WRITABLE_VIDEO_SUFFIXES)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PHOTO|FOLDER|VIDEO")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="PATH", help="a folder, or one input's new file"
    )
    add_overwrite_argument(parser)
    add_reader_arguments(parser)


def run(args: argparse.Namespace) -> int:
    redactor = Redactor(open_reader(args))
    inputs, failed = inputs_of(args.paths, MEDIA_SUFFIXES)
    folder = None
    if args.out.suffix.lower() not in MEDIA_SUFFIXES or args.out.is_dir():
        folder = OutputFolder(args.out, inputs, "redact", _KEPT, args.overwrite)
    elif len(args.paths) > 1 or Path(args.paths[0]).is_dir():
        raise AlprError(f"{args.out} names one file; redact several into a folder")
    else:
        check_outputs([args.out], inputs=args.paths, overwrite=args.overwrite)

    def redact(source: str) -> tuple[str, bool]:
        try:
            target = folder.targets[source] if folder else args.out
            return f"{source} -> {target}: {redactor.redact_file(source, target)} covered", True
        except (AlprError, OSError) as error:
            return f"{source}: {str(error).removeprefix(f'{source}: ')}", False

    sources = [item.path for item in inputs]
    photos = [source for source in sources if not is_video(source)]
    videos = filter(is_video, sources)
    in_threads = ordered_map(redact, photos, redactor.reader.threads, _pixels, MAX_PIXELS // 2)
    for message, done in progress(chain(in_threads, map(redact, videos)), len(sources)):
        if done:
            say(printable(message))
        else:
            complain(message)
            failed = True
    return int(failed)


def _pixels(source: str) -> int:
    try:
        return count_pixels(source)
    except ImageError:
        return 0
