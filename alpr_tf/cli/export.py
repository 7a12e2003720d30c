"""Write a model for TF Serving, LiteRT or ONNX Runtime."""

import argparse

from alpr_tf.cli.output_options import add_overwrite_argument
from alpr_tf.cli.terminal import no_native_logs, printable, say
from alpr_tf.exporters import FORMATS, MAX_PLATES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="M", help="a model's name or folder, or a .keras file")
    parser.add_argument("--format", choices=FORMATS, default=FORMATS[0], help="(%(default)s)")
    parser.add_argument(
        "--out",
        required=True,
        metavar="PATH",
        help="for savedmodel, a folder that gains a numbered version; otherwise a file or a folder",
    )
    parser.add_argument("--xla", action="store_true", help="savedmodel: compile for a GPU")
    parser.add_argument(
        "--max-plates", type=int, metavar="K", help=f"savedmodel: plates a photo ({MAX_PLATES})"
    )
    add_overwrite_argument(parser)


def run(args: argparse.Namespace) -> int:
    options = {name: getattr(args, name) for name in ("xla", "max_plates", "overwrite")}
    with no_native_logs():
        from alpr_tf.exporters.export import export

        written = export(args.model, args.out, args.format, **options)
    say(printable(str(written)))
    return 0
