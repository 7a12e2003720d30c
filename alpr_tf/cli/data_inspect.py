"""Count what a set holds, and list each problem with its file and line."""

import argparse
import json
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import Any

from alpr_tf.cli.data_common import DATA_HELP
from alpr_tf.cli.output_options import add_overwrite_argument
from alpr_tf.cli.terminal import printable, progress
from alpr_tf.core.errors import AlprError
from alpr_tf.core.presets import DEFAULT_MODEL
from alpr_tf.families.registry import open_preset
from alpr_tf.io.images import SUFFIXES, save_image
from alpr_tf.io.outputs import check_outputs

_NAME_WIDTH = 23


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", nargs="+", metavar="DATA", help=DATA_HELP)
    parser.add_argument("--sheet", type=Path, metavar="FILE.png", help="draw a contact sheet")
    add_overwrite_argument(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--model", default=DEFAULT_MODEL, metavar="M", help="list the characters that M lacks"
    )


def run(args: argparse.Namespace) -> int:
    from alpr_tf.data.checks import check_samples
    from alpr_tf.data.formats.recognise import CLASS_FOLDERS, read_sets
    from alpr_tf.data.sheet import contact_sheet
    from alpr_tf.data.summary import summarise

    config = open_preset(args.model).config
    found = read_sets(args.data)
    if args.sheet:
        if args.sheet.suffix.lower() not in SUFFIXES:
            raise AlprError(f"{args.sheet}: the sheet's name must end in .png or .jpg")
        photos = (sample.image for sample in found.samples)
        check_outputs([args.sheet], inputs=photos, overwrite=args.overwrite)
    checked = check_samples(found.samples, decode=True, progress=progress)
    problems = found.problems + checked.problems
    by_class = CLASS_FOLDERS in found.formats
    summary = {"formats": found.formats} | summarise(found.samples, checked.sizes, by_class)
    known = getattr(config, "classes" if by_class else "alphabet", None)
    summary["new_characters"] = [c for c in summary["characters"] if known and c not in known]
    if args.json:
        summary["problems"] = [asdict(problem) for problem in problems]
        print(json.dumps(summary, ensure_ascii=False))
    else:
        faults = sum(problem.is_fault for problem in problems)
        for name, value in (
            summary | {"faults": faults, "warnings": len(problems) - faults}
        ).items():
            if value not in ({}, []):
                print(_line(name, value))
        for problem in problems:
            print(
                printable(
                    f"{problem.origin}: {'warning: ' * (not problem.is_fault)}{problem.message}"
                )
            )
    if args.sheet and found.samples:
        save_image(contact_sheet(found.samples), args.sheet)
    return int(any(problem.is_fault for problem in problems))


def _line(name: str, value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{key}\0{count}" for key, count in ((printable(k), n) for k, n in value.items())]
    text = ", ".join(value) if isinstance(value, list) else str(value)
    head = name.replace("_", " ").ljust(_NAME_WIDTH)
    wrapped = textwrap.fill(text, 100, initial_indent=head, subsequent_indent=" " * _NAME_WIDTH)
    return wrapped.replace("\0", ": ")
