"""Parses the command line, and turns errors into messages and exit statuses."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from alpr_tf import __version__
from alpr_tf.core.errors import AlprError
from alpr_tf.core.extras import NotInstalledError
from alpr_tf.io.urls import without_secrets

_WRONG_USAGE, _INTERRUPTED, _CLOSED_PIPE = 2, 130, 141
_COMMANDS = ("read", "track", "redact", "classify", "models", "data", "train", "evaluate", "export")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(without_secrets(message))


def main(argv: Sequence[str] | None = None) -> int:
    # Photos are the unit of parallel work, so the libraries' thread pools only get in the way.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    logging.basicConfig(format="alpr-tf: %(message)s")
    try:
        args = _parser().parse_args(argv)
        return int(args.run(args))
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit.
        return _CLOSED_PIPE
    except (AlprError, NotInstalledError, OSError) as error:
        print(f"alpr-tf: {error}", file=sys.stderr)
        return _WRONG_USAGE if isinstance(error, AlprError | NotInstalledError) else 1


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="alpr-tf", description="Read vehicle licence plates.")
    parser.add_argument("--version", action="version", version=f"alpr-tf {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _COMMANDS:
        module = import_module(f"alpr_tf.cli.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser
