"""Follow plates through a video or live stream, and print one event for each vehicle."""

import argparse
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from alpr_tf.cli.background_output import BackgroundOutput
from alpr_tf.cli.formats import EventPrinter, add_output_arguments
from alpr_tf.cli.orientation_options import add_orientation_arguments, orientation_of
from alpr_tf.cli.output_options import add_overwrite_argument
from alpr_tf.cli.reader_options import add_pattern_argument, add_reader_arguments, open_reader
from alpr_tf.cli.terminal import complain
from alpr_tf.cli.watch_options import add_watch_arguments, open_watch
from alpr_tf.cli.webhook_options import Poster, add_webhook_arguments, open_poster
from alpr_tf.core.errors import AlprError, VideoError
from alpr_tf.io.images import save_image
from alpr_tf.io.outputs import check_folder, check_outputs
from alpr_tf.io.urls import is_url
from alpr_tf.video.events import Event
from alpr_tf.watch.lists import WatchList


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", nargs="?", metavar="VIDEO|URL", help="by default, $ALPR_TF_SOURCE")
    add_output_arguments(parser, "vehicle")
    add_watch_arguments(parser)
    add_webhook_arguments(parser)
    add("--insecure", action="store_true", help="accept a camera's certificate unverified")
    add_orientation_arguments(parser)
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
    add_overwrite_argument(parser)
    add_pattern_argument(parser)
    add_reader_arguments(parser)


def region(text: str) -> list[float]:
    return [float(number) for number in text.split(",")]


def run(args: argparse.Namespace) -> int:
    from alpr_tf.video.tracker import Tracker
    from alpr_tf.video.tracking import track

    source = args.source or os.environ.get("ALPR_TF_SOURCE")
    if not source:
        raise AlprError("name a video or a stream's URL, or set ALPR_TF_SOURCE")
    if args.annotate:
        check_outputs([args.annotate], inputs=[source], overwrite=args.overwrite)
    if args.snapshots:  # Their names hold the event's id, so they replace nothing.
        check_folder(args.snapshots)
    reader, watch = open_reader(args), open_watch(args)
    tracker = Tracker(reader, region=args.region, gap=args.gap, snapshots=bool(args.snapshots))
    with _stop_on_signal() as stop:
        events = track(
            source,
            tracker,
            annotate=args.annotate,
            stop=stop,
            orientation=orientation_of(args),
            insecure=args.insecure,
        )
        if poster := open_poster(args):
            succeeded = _report_and_post(events, args, watch, poster, stop)
        else:
            succeeded = _report(events, args, watch, None)
    if succeeded and stop.is_set() and not is_url(source):  # A stream has no other end.
        raise KeyboardInterrupt
    return 0 if succeeded else 1


def _report(
    events: Iterator[Event],
    args: argparse.Namespace,
    watch: WatchList | None,
    poster: Poster | None,
) -> bool:
    """Give out each event, and say whether the video could be read to its end."""
    printer = EventPrinter(args.format, watch)
    try:
        for event in events:
            row = event.to_dict() | printer.watched(event) | _snapshot(event, args.snapshots)
            if poster:
                poster.post(row)
            printer.print(row)
    except VideoError as error:
        complain(str(error))
        return False
    return True


def _report_and_post(
    events: Iterator[Event],
    args: argparse.Namespace,
    watch: WatchList | None,
    poster: Poster,
    stop: threading.Event,
) -> bool:
    """`_report`, with a standard output whose troubles stop no delivery."""
    try:
        output = BackgroundOutput(sys.stdout.fileno())
    except io.UnsupportedOperation:  # It is in memory, and can't fill up.
        output = None
    try:
        with redirect_stdout(output or sys.stdout):
            is_read = _report(events, args, watch, poster)
    finally:
        is_delivered = poster.finish(stop)
        is_printed = output.finish(stop) if output else True
    return is_read and is_delivered and is_printed


def _snapshot(event: Event, folder: Path | None) -> dict[str, str]:
    """A full disk loses the picture, not the event."""
    if folder is None or event.snapshot is None:
        return {}
    file = folder / f"{event.text}-{event.id}.jpg"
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
