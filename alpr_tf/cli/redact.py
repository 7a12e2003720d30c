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
from alpr_tf.io.folders import MEDIA_SUFFIXES, WRITABLE_VIDEO_SUFFIXES, Input, is_video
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
    targets = _targets(args, inputs)

    def redact(source: str) -> tuple[str, int | Exception]:
        try:
            return source, redactor.redact_file(source, targets[source], overwrite=args.overwrite)
        except (AlprError, OSError) as error:
            return source, error

    photos = [source for source in targets if not is_video(source)]
    videos = filter(is_video, targets)
    in_threads = ordered_map(redact, photos, redactor.reader.threads, _pixels, MAX_PIXELS // 2)
    untouched = []
    for source, outcome in progress(chain(in_threads, map(redact, videos)), len(targets)):
        if isinstance(outcome, Exception):
            complain(f"{source}: {str(outcome).removeprefix(f'{source}: ')}")
            failed = True
        else:
            say(printable(f"{source} -> {targets[source]}: {outcome} covered"))
            if outcome == 0:
                untouched.append(source)
    for source in untouched:  # At the end, where a long run can't scroll them out of sight.
        complain(f"{source}: nothing was covered; look at it before you publish it")
    return int(failed)


def _targets(args: argparse.Namespace, inputs: list[Input]) -> dict[str, Path]:
    """Each input's new file."""
    if args.out.suffix.lower() not in MEDIA_SUFFIXES or args.out.is_dir():
        return OutputFolder(args.out, inputs, "redact", _KEPT, args.overwrite).targets
    if len(args.paths) > 1 or Path(args.paths[0]).is_dir():
        raise AlprError(f"{args.out} names one file; redact several into a folder")
    check_outputs([args.out], inputs=args.paths, overwrite=args.overwrite)
    return {args.paths[0]: args.out}


def _pixels(source: str) -> int:
    try:
        return count_pixels(source)
    except ImageError:
        return 0
