"""The options that name lists of plates."""

import argparse

from alpr_tf.cli.terminal import complain
from alpr_tf.watch.lists import WatchList


def add_watch_arguments(parser: argparse.ArgumentParser) -> None:
    for option, text in (
        ("--watch", "a text or CSV file of plates to look for; may be repeated"),
        ("--ban", "a list of banned plates, which wins over all else; may be repeated"),
    ):
        parser.add_argument(option, action="append", default=[], metavar="LIST", help=text)


def open_watch(args: argparse.Namespace) -> WatchList | None:
    """The lists that the options name, if any. Says how many plates each has."""
    if not args.watch and not args.ban:
        return None
    watch = WatchList(args.watch, ban=args.ban)
    for summary in watch.summaries():
        complain(summary)
    return watch
