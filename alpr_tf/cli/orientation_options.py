"""The options for a camera that is mounted sideways or upside down, or looks into a mirror."""

import argparse

from alpr_tf.io.orientation import FLIPS, ROTATIONS, Orientation


def add_orientation_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rotate",
        type=degrees,
        choices=ROTATIONS,
        default=0,
        help="turn each picture clockwise by so many degrees before reading it",
    )
    parser.add_argument("--flip", choices=FLIPS, help="mirror each picture, after turning it")


def degrees(text: str) -> int:
    """An angle from 0 to 359, so that -90 means 270."""
    return int(text) % 360


def orientation_of(args: argparse.Namespace) -> Orientation:
    return Orientation(args.rotate, args.flip)
