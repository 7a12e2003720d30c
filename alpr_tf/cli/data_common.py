"""What the commands that read or write labelled sets share."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from alpr_tf.cli.terminal import printable, say
from alpr_tf.core.errors import AlprError
from alpr_tf.core.files import is_same_file

DATA_HELP = "a label file or a folder of sets, in any known format"


def add_out_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the new set's folder"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace the set that is there")


def check_out(args: argparse.Namespace, *names: str) -> None:
    """Labels may hold hours of someone's corrections, so none are replaced unasked."""
    if args.out.exists() and not args.out.is_dir():
        raise AlprError(f"{args.out} is a file; --out takes a folder")
    for path in (args.out / name for name in names):
        if not args.overwrite and (path.is_file() or any(path.glob("*"))):
            raise AlprError(f"{path} exists; choose another --out, or pass --overwrite")


def check_not_input(output: Path, inputs: Iterable[Path | str]) -> None:
    if output.exists() and any(is_same_file(output, path) for path in inputs):
        raise AlprError(f"{output} is an input too, and is left as it is")


def tell(message: str) -> None:
    say(printable(message), sys.stderr)
