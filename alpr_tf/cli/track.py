"""Follow plates through a video or live stream, and print one event for each vehicle."""

import argparse
import os
import signal
import threading
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from alpr_tf.cli.formats import EventPrinter, add_output_arguments
from alpr_tf.cli.reader_options import add_pattern_argument, add_reader_arguments, open_reader
from alpr_tf.cli.terminal import complain
from alpr_tf.cli.watch_options import add_watch_arguments, open_watch
from alpr_tf.core.errors import AlprError, VideoError
from alpr_tf.io.images import save_image
from alpr_tf.io.urls import is_url
from alpr_tf.video.events import Event


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", nargs="?", metavar="VIDEO|URL", help="by default, $ALPR_TF_SOURCE")
    add_output_arguments(parser, "vehicle")
    add_watch_arguments(parser)
    add("--webhook", metavar="URL", help="post each event as JSON; by default, $ALPR_TF_WEBHOOK")
    add("--region", type=region, metavar="X1,Y1,X2,Y2", help="where to look, in pixels or shares")
    add(
        "--gap",
        type=float,
        default=2.0,
        metavar="S",
        help="seconds unseen until a car has left (2)",
    )
    add("--snapshots", type=Path, metavar="DIR", help="save each vehicle's best frame into DIR")
    add("--annotate", type=Path, metavar="VIDEO", help="write a video with the readings drawn in")
    add_pattern_argument(parser)
    add_reader_arguments(parser)


def region(text: str) -> list[float]:
    return [float(number) for number in text.split(",")]


def run(args: argparse.Namespace) -> int:
    from alpr_tf.video.tracker import Tracker
    from alpr_tf.video.tracking import track
    from alpr_tf.video.webhook import Webhook

    source = args.source or os.environ.get("ALPR_TF_SOURCE")
    url = args.webhook or os.environ.get("ALPR_TF_WEBHOOK")
    if not source:
        raise AlprError("name a video or a stream's URL, or set ALPR_TF_SOURCE")
    reader, watch = open_reader(args), open_watch(args)
    tracker = Tracker(reader, region=args.region, gap=args.gap, snapshots=bool(args.snapshots))
    with ExitStack() as stack:
        stop = stack.enter_context(_stop_on_signal())
        webhook = stack.enter_context(closing(Webhook(url))) if url else None
        printer = EventPrinter(args.format, watch)
        try:
            for event in track(source, tracker, annotate=args.annotate, stop=stop):
                row = event.to_dict() | printer.watched(event) | _snapshot(event, args.snapshots)
                printer.print(row)
                if webhook:
                    webhook.post(row)
        except VideoError as error:
            complain(str(error))
            return 1
    if stop.is_set() and not is_url(source):  # A stream has no other end; a file is unfinished.
        raise KeyboardInterrupt
    return 0


def _snapshot(event: Event, folder: Path | None) -> dict[str, str]:
    """A full disk loses the picture, not the event."""
    if folder is None or event.snapshot is None:
        return {}
    file = folder / f"{event.text}-{event.id or uuid.uuid4()}.jpg"
    try:
        save_image(event.snapshot, file)
    except OSError as error:
        complain(f"{file}: {error.strerror}")
        return {}
    return {"snapshot": str(file)}


@contextmanager
def _stop_on_signal() -> Iterator[threading.Event]:
    """The first Ctrl-C or SIGTERM asks for a tidy end, and the second insists."""
    stop = threading.Event()

    def handle(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
