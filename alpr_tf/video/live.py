"""Live streams: always the newest frame, and a new connection whenever one is lost."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

from alpr_tf.core.errors import VideoError
from alpr_tf.video.sources import Frame, Video

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 30.0
_BACKLOG_SECONDS, _BACKLOG_FRAMES = 0.5, 8
_log = logging.getLogger(__name__)


def live_frames(
    connect: Callable[[], Video], video: Video | None, stop: threading.Event
) -> Iterator[Frame | None]:
    """Frames until `stop` is set, and None for each quarter of a second without one.

    A thread decodes the stream, starting with `video` if that is open, and calls `connect` for
    each new connection. A short backlog evens out bursts; an older frame is dropped.
    """
    waiting: deque[tuple[float, Frame]] = deque(maxlen=_BACKLOG_FRAMES)
    arrived, done = threading.Event(), threading.Event()
    failures: list[Exception] = []

    def receive() -> None:
        try:
            for frame in _reconnecting(connect, video, done):
                waiting.append((time.monotonic(), frame))
                arrived.set()
        except Exception as error:
            failures.append(error)

    threading.Thread(target=receive, name="alpr-tf stream", daemon=True).start()
    try:
        while not stop.is_set():
            if failures:
                raise failures[0]
            arrived.clear()
            if waiting:
                at, frame = waiting.popleft()
                if not waiting or time.monotonic() - at < _BACKLOG_SECONDS:
                    yield frame
            elif not arrived.wait(0.25):
                yield None
    finally:
        done.set()


def _reconnecting(
    connect: Callable[[], Video], video: Video | None, done: threading.Event
) -> Iterator[Frame]:
    """Each connection's timestamps go on from the last one's, plus the time that was lost."""
    pause, last_time, last_arrival = FIRST_PAUSE, 0.0, None
    while not done.is_set():
        opened, offset = time.monotonic(), None
        try:
            with closing(video or connect()) as connection:
                for frame in connection.frames():
                    if done.is_set():
                        return
                    now = time.monotonic()
                    stamp = frame.time if connection.has_timestamps else now
                    if offset is None:
                        offset = last_time + now - (last_arrival or now) - stamp
                    last_time, last_arrival = stamp + offset, now
                    yield replace(frame, time=last_time, utc=datetime.now(UTC))
                problem = f"{connection.name}: the stream ended"
        except VideoError as error:
            problem = str(error)
        if last_arrival and last_arrival - opened > 5:
            pause = FIRST_PAUSE
        if not done.is_set():
            _log.warning("%s; connecting again in %g s", problem, pause)
        done.wait(pause)
        video, pause = None, min(2 * pause, LONGEST_PAUSE)
