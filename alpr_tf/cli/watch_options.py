"""The options that name lists of plates."""

import argparse

from alpr_tf.watch.lists import WatchList


def add_watch_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--watch", metavar="LIST", help="a text or CSV file of plates to look for")


def open_watch(args: argparse.Namespace) -> WatchList | None:
    return WatchList(args.watch) if args.watch else None
