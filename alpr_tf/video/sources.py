"""Frames from video files and streams, decoded by FFmpeg through PyAV."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction

import av
import numpy as np
from av.container import InputContainer

from alpr_tf.core.errors import VideoError
from alpr_tf.io.urls import is_url, without_secrets
from alpr_tf.video.timeline import Timeline

SILENCE_SECONDS = 10.0
_SCHEMES = ("rtsp", "rtsps", "http", "https")
_UNTIMED = ("mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc")
_STREAM_OPTIONS = {"rtsp_transport": "tcp", "analyzeduration": "1000000"}


class Unreachable(VideoError):
    """A stream that may answer later."""


@dataclass(frozen=True, eq=False)
class Frame:
    """A decoded frame, `time` seconds into its video."""

    decoded: av.VideoFrame
    time: float
    utc: datetime | None = None

    def _upright(self, format: str) -> np.ndarray:
        pixels = self.decoded.to_ndarray(format=format)
        return np.ascontiguousarray(np.rot90(pixels, round(self.decoded.rotation / 90)))

    def grey(self) -> np.ndarray:
        return self._upright("gray")

    def rgb(self) -> np.ndarray:
        return self._upright("rgb24")


def reason(error: Exception) -> str:
    """FFmpeg's own messages quote the whole URL, password included. `strerror` does not."""
    if isinstance(error, av.error.ExitError):
        return "no answer in time"
    return str(getattr(error, "strerror", None) or type(error).__name__).lower()


class Video:
    """An open file or stream. `name` is safe to print."""

    def __init__(self, source: str | os.PathLike[str], threads: int = 1) -> None:
        source = os.fspath(source)
        self.name = without_secrets(source)
        self.container = self._open(source)
        videos = [s for s in self.container.streams.video if s.codec_context is not None]
        if (
            not videos or videos[0].codec_context.name == "ansi"
        ):  # FFmpeg would animate a text file.
            self.close()
            raise VideoError(f"{self.name}: not a video")
        self.stream = max(
            videos, key=lambda s: not s.disposition & av.stream.Disposition.attached_pic
        )
        self.is_live = (source.lower().startswith("rtsp") and is_url(source)) or (
            is_url(source) and not self.container.duration
        )
        # FFmpeg numbers the frames of these at 25 a second, whatever the camera's rate.
        self.has_timestamps = self.container.format.name not in _UNTIMED
        self.stream.thread_count = threads
        self.stream.thread_type = "SLICE" if self.is_live else "AUTO"  # Frame threads add delay.
        self.rate = self.stream.guessed_rate or self.stream.average_rate or Fraction(25)
        self.start = (self.container.start_time or 0) / av.time_base

    def _open(self, source: str) -> InputContainer:
        remote = is_url(source)
        if remote and source.split(":")[0].lower() not in _SCHEMES:
            raise VideoError(f"{self.name}: a stream's URL starts with {', '.join(_SCHEMES)}")
        try:
            if remote:
                scheme, rest = source.split(":", 1)
                return av.open(
                    f"{scheme.lower()}:{rest}",
                    options=_STREAM_OPTIONS,
                    timeout=SILENCE_SECONDS,
                    metadata_errors="replace",
                )
            return av.open(os.path.abspath(source), metadata_errors="replace")
        except (av.FFmpegError, OSError) as error:
            refused = isinstance(error, av.error.HTTPClientError)
            kind = Unreachable if remote and not refused else VideoError
            garbled = isinstance(error, av.error.InvalidDataError | EOFError)
            why = "not a video, or cut off before its index" if garbled else reason(error)
            raise kind(f"{self.name}: {why}") from None

    def frames(self, on_sound: Callable[[av.Packet], None] | None = None) -> Iterator[Frame]:
        """Every frame that can be decoded. Damage raises `VideoError`, but only after the last."""
        timeline, fault, time = Timeline(), "", None
        timeline.interval = float(1 / self.rate)
        sound = self.container.streams.audio if on_sound else ()
        try:
            for packet in self.container.demux(self.stream, *sound):
                if on_sound and packet.stream.type == "audio":
                    on_sound(packet)
                    continue
                try:
                    decoded = self.stream.decode(packet)
                except av.FFmpegError:
                    decoded, fault = [], "some frames are damaged"
                for frame in decoded:
                    fault = "some frames are damaged" if frame.is_corrupt else fault
                    time = timeline.place(None if frame.pts is None else frame.time - self.start)
                    yield Frame(frame, time)
        except av.FFmpegError as error:
            fault = reason(error)
        if time is None:
            fault = fault or "no frame can be decoded"
        elif time + 2 * timeline.interval + 0.5 < self._length():
            fault = f"cut off after {time:.1f} of {self._length():.1f} seconds"
        if fault:
            raise VideoError(f"{self.name}: {fault}")

    def _length(self) -> float:
        """The seconds of video that the header promises, or 0 if it does not say."""
        if self.stream.duration and self.stream.time_base:
            return float(self.stream.duration * self.stream.time_base)
        has_sound = self.container.streams.audio  # Which may outlast the picture.
        return 0.0 if has_sound else (self.container.duration or 0) / av.time_base - self.start

    def close(self) -> None:
        self.container.close()
