"""The option of every command that writes files. `alpr_tf.io.outputs` holds its rule."""

import argparse


def add_overwrite_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite", action="store_true", help="replace files that exist, but never an input"
    )
