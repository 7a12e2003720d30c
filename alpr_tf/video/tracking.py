"""Tracking a whole video file or stream."""

import logging
import os
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np

from alpr_tf.core.errors import VideoError
from alpr_tf.core.plate import Plate
from alpr_tf.inference.drawing import draw_plates
from alpr_tf.inference.reader import PlateReader
from alpr_tf.io.orientation import Orientation
from alpr_tf.io.outputs import check_outputs
from alpr_tf.video.events import Event
from alpr_tf.video.live import live_frames
from alpr_tf.video.moment import Moment
from alpr_tf.video.opening import Unreachable
from alpr_tf.video.sources import Frame, Video
from alpr_tf.video.tracker import Tracker
from alpr_tf.video.writer import write_video

_QUIET_BEATS = 8
_log = logging.getLogger(__name__)

_Read = tuple[Frame, np.ndarray, list[Plate]]


def track(
    source: str | os.PathLike[str],
    tracker: Tracker | None = None,
    *,
    annotate: str | os.PathLike[str] | None = None,
    stop: threading.Event | None = None,
    orientation: Orientation | None = None,
    insecure: bool = False,
) -> Iterator[Event]:
    """The events of a video file, or of an RTSP or HTTP stream, as they happen.

    A damaged file raises `VideoError` after the events that it holds.

    Args:
        source: A path or a URL.
        tracker: Sets the model, the region and the gap.
        annotate: A video to write with the readings drawn in.
        stop: Ends the work when it is set. A live stream has no other end.
        orientation: Sets the camera's picture upright. Boxes and the region are of the result.
        insecure: Accept any certificate from an `rtsps://` or `https://` camera.

    Example:
        for event in track("gate.mp4", orientation=Orientation(rotate=90)):
            print(event.text, event.confidence)
    """
    tracker, stop, source = tracker or Tracker(), stop or threading.Event(), os.fspath(source)
    if annotate:
        check_outputs([annotate], inputs=[source], overwrite=True)
    connect = partial(
        Video, source, tracker.reader.threads, orientation=orientation, insecure=insecure
    )
    video, failure = None, None
    try:
        video = connect()
    except Unreachable as error:
        _log.warning("%s; trying again", error)
    with ExitStack() as stack:
        if video and not video.is_live:
            stack.callback(video.close)
            readings = _read_file(video, tracker.reader, stop)
        else:
            readings = _read_live(live_frames(connect, video, stop), tracker.reader)
        stack.enter_context(closing(readings))  # type: ignore[type-var]
        rate = video.rate if video else Fraction(25)
        writer = stack.enter_context(write_video(Path(annotate), rate)) if annotate else None
        try:
            for reading in readings:
                if reading is None:
                    yield from tracker.flush()
                    continue
                frame, grey, plates = reading
                picture = partial(frame.rgb, deinterlace=True) if tracker.snapshots else None
                yield from tracker.observe(plates, Moment(grey, frame.time, frame.utc, picture))
                if writer:
                    shown = tracker.within_region(plates, grey.shape)
                    writer.write(draw_plates(frame.rgb(deinterlace=True), shown), frame)
        except VideoError as error:
            failure = error
        yield from tracker.flush()
    if failure:
        raise failure


def _read_file(video: Video, reader: PlateReader, stop: threading.Event) -> Iterator[_Read | None]:
    """Every frame, several at once. Those read ahead are not lost if the file then fails."""
    ahead: deque[tuple[Frame, np.ndarray]] = deque()
    failures = []

    def greys() -> Iterator[np.ndarray]:
        try:
            for frame in video.frames():
                if stop.is_set():
                    return
                ahead.append((frame, frame.grey()))
                yield ahead[-1][1]
        except VideoError as error:
            failures.append(error)

    for result in reader.read_many(greys()):
        if result.error:
            raise VideoError(f"{video.name}: {result.error}")
        yield *ahead.popleft(), result.plates
    if failures:
        raise failures[0]


def _read_live(frames: Iterator[Frame | None], reader: PlateReader) -> Iterator[_Read | None]:
    """Frames one by one, and None when the stream has been quiet for two seconds."""
    quiet = 0
    for frame in frames:
        quiet = 0 if frame else quiet + 1
        if frame:
            grey = frame.grey()
            yield frame, grey, reader.read(grey)
        elif quiet == _QUIET_BEATS:
            yield None
