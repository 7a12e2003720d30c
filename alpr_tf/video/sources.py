"""Frames from video files and streams, decoded by FFmpeg through PyAV."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction

import av
import numpy as np

from alpr_tf.core.errors import VideoError
from alpr_tf.io.images import MAX_PIXELS, MAX_SIDE
from alpr_tf.io.orientation import Orientation
from alpr_tf.io.urls import is_url, without_secrets
from alpr_tf.video.interlace import without_combs
from alpr_tf.video.opening import DECODER_OPTIONS, declared_size, open_file, open_stream, reason
from alpr_tf.video.timeline import Timeline

_UNTIMED = ("mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc")
_USUAL_RATE = Fraction(25)


@dataclass(frozen=True, eq=False)
class Frame:
    """A decoded frame, `time` seconds into its video.

    `sample_aspect_ratio` is the width of a stored pixel over its height, before `rotation`.
    `orientation` is applied after that rotation, and if it turns the picture, inverts the ratio.
    """

    decoded: av.VideoFrame
    time: float
    utc: datetime | None = None
    sample_aspect_ratio: Fraction = Fraction(1)
    orientation: Orientation | None = None

    @property
    def rotation(self) -> int:
        """By how many degrees a player turns the stored picture anticlockwise: 0 to 270."""
        return round(self.decoded.rotation / 90) % 4 * 90

    def _upright(self, pixels: np.ndarray) -> np.ndarray:
        pixels = np.ascontiguousarray(np.rot90(pixels, self.rotation // 90))
        return self.orientation.apply(pixels) if self.orientation else pixels

    def grey(self) -> np.ndarray:
        """Upright pixels to read, without the combs of interlacing."""
        return self._upright(without_combs(self.decoded.to_ndarray(format="gray")))

    def rgb(self, deinterlace: bool = False) -> np.ndarray:
        """Upright pixels to show or to write."""
        pixels = self.decoded.to_ndarray(format="rgb24")
        return self._upright(without_combs(pixels) if deinterlace else pixels)


class Video:
    """An open file or stream. `name` is safe to print.

    Args:
        source: A path, or an RTSP or HTTP URL.
        threads: How many threads decode it.
        orientation: Sets upright the picture of a camera that is mounted otherwise.
        insecure: Accept any certificate from an `rtsps://` or `https://` camera.
    """

    def __init__(
        self,
        source: str | os.PathLike[str],
        threads: int = 1,
        *,
        orientation: Orientation | None = None,
        insecure: bool = False,
    ) -> None:
        source = os.fspath(source)
        self.name = source if os.path.exists(source) else without_secrets(source)
        with ExitStack() as resources:
            if is_url(source):
                self.container = open_stream(source, self.name, resources, insecure)
            else:
                self.container = open_file(source, self.name, resources)
            self.stream = self._picture_stream()
            decoder = self.stream.codec_context
            self._check_size(decoder.width, decoder.height)
            if not decoder.width and os.path.isfile(source):
                self._check_size(*declared_size(source, self.name, self.stream.index))
            self._resources = resources.pop_all()
        is_rtsp = source.lower().startswith("rtsp")
        self.is_live = is_url(source) and (is_rtsp or not self.container.duration)
        # FFmpeg numbers the frames of these at 25 a second, whatever the camera's rate.
        self.has_timestamps = self.container.format.name not in _UNTIMED
        decoder.options = dict(DECODER_OPTIONS)
        decoder.thread_count = threads
        decoder.thread_type = "SLICE" if self.is_live else "AUTO"  # Frame threads add delay.
        rate = self.stream.guessed_rate or self.stream.average_rate or _USUAL_RATE
        self.rate = Fraction(rate.numerator, rate.denominator)
        aspect = self.stream.sample_aspect_ratio or 1
        self.sample_aspect_ratio = Fraction(aspect.numerator, aspect.denominator)
        if orientation and orientation.rotate % 180:
            self.sample_aspect_ratio = 1 / self.sample_aspect_ratio
        self._orientation = orientation
        self.start = (self.container.start_time or 0) / av.time_base

    def _picture_stream(self) -> av.VideoStream:
        videos = [s for s in self.container.streams.video if s.codec_context is not None]
        if not videos or videos[0].codec_context.name == "ansi":  # FFmpeg would animate a text.
            raise VideoError(f"{self.name}: not a video")
        return max(videos, key=lambda s: not s.disposition & av.stream.Disposition.attached_pic)

    def _check_size(self, width: int, height: int) -> None:
        if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
            raise VideoError(
                f"{self.name}: {width} x {height} is over the limit of "
                f"{MAX_PIXELS // 10**6} megapixels, or {MAX_SIDE} pixels a side"
            )

    def frames(self, on_sound: Callable[[av.Packet], None] | None = None) -> Iterator[Frame]:
        """Every frame that can be decoded. Damage raises `VideoError`, but only after the last."""
        timeline, fault, time = Timeline(), "", None
        timeline.interval = float(1 / self.rate)
        sound = self.container.streams.audio if on_sound else ()
        try:
            for packet in self.container.demux(self.stream, *sound):
                if on_sound and packet.stream_index != self.stream.index:
                    on_sound(packet)
                    continue
                try:
                    decoded = self.stream.decode(packet)
                except av.FFmpegError:
                    decoded, fault = [], "some frames are damaged or too large"
                for frame in decoded:
                    self._check_size(frame.width, frame.height)
                    fault = "some frames are damaged" if frame.is_corrupt else fault
                    stamp = frame.time
                    time = timeline.place(None if stamp is None else stamp - self.start)
                    yield Frame(frame, time, None, self.sample_aspect_ratio, self._orientation)
        except (av.FFmpegError, OSError) as error:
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
        self._resources.close()
