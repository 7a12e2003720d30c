"""What the commands that read or write labelled sets share."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from alpr_tf.cli.output_options import add_overwrite_argument
from alpr_tf.cli.terminal import printable, say
from alpr_tf.io.outputs import check_outputs

DATA_HELP = "a label file or a folder of sets, in any known format"


def add_out_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the new set's folder"
    )
    add_overwrite_argument(parser)


def check_out(args: argparse.Namespace, *names: str, inputs: Iterable[str] = ()) -> None:
    """Refuse to replace the files `names` of the new set. A folder stands for all that it holds."""
    outputs: list[Path] = []
    for path in (args.out / name for name in names):
        outputs += filter(Path.is_file, path.rglob("*")) if path.is_dir() else [path]
    check_outputs(outputs, inputs=inputs, overwrite=args.overwrite)


def tell(message: str) -> None:
    say(printable(message), sys.stderr)
