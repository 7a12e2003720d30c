"""Encoding frames into a video file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer

from alpr_tf.core.errors import AlprError, VideoError
from alpr_tf.core.files import atomic
from alpr_tf.io.folders import WRITABLE_VIDEO_SUFFIXES
from alpr_tf.video.opening import reason
from alpr_tf.video.sources import Frame

_TICK = Fraction(1, 90_000)
_BT601 = 6  # The colour space to which FFmpeg converts RGB.


class VideoWriter:
    """H.264 at each frame's own time, and sound as it came. No metadata is carried over."""

    def __init__(
        self,
        container: OutputContainer,
        rate: Fraction,
        sound: Sequence[av.AudioStream],
        start: float,
    ) -> None:
        self._container, self._start = container, start
        self._video = container.add_stream("libx264", rate, {"preset": "veryfast", "crf": "20"})
        assert isinstance(self._video, av.VideoStream)
        self._video.codec_context.time_base = self._video.time_base = _TICK
        self._sound = {s.index: container.add_stream_from_template(s) for s in sound}
        self._early_sound: list[av.Packet] = []
        self._last_tick: int | None = None

    def write(self, pixels: np.ndarray, source: Frame) -> None:
        """Add upright RGB pixels in place of the frame `source`, with its pixels' shape."""
        height, width = pixels.shape[:2]
        if height % 2 or width % 2:  # Players need 4:2:0 colour, and that needs even sides.
            pixels = np.pad(pixels, ((0, height % 2), (0, width % 2), (0, 0)), mode="edge")
        frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
        tick = round(source.time / _TICK)
        if self._last_tick is None:
            encoder = self._video.codec_context
            encoder.width, encoder.height = frame.width, frame.height
            encoder.colorspace = _BT601
            aspect = source.sample_aspect_ratio
            encoder.sample_aspect_ratio = 1 / aspect if source.rotation % 180 else aspect
        frame.pts = self._last_tick = (
            tick if self._last_tick is None else max(tick, self._last_tick + 1)
        )
        frame.time_base = _TICK
        self._container.mux(self._video.encode(frame))
        while self._early_sound:
            self.write_sound(self._early_sound.pop(0))

    def write_sound(self, packet: av.Packet) -> None:
        if self._last_tick is None:  # The file's header needs the picture's size first.
            self._early_sound.append(packet)
        elif packet.dts is not None and packet.pts is not None and packet.time_base:
            shift = round(self._start / packet.time_base)
            packet.pts, packet.dts = packet.pts - shift, packet.dts - shift
            packet.stream = self._sound[packet.stream_index]
            self._container.mux(packet)

    def finish(self) -> None:
        if self._last_tick is None:
            raise VideoError("there was no frame to write")
        self._container.mux(self._video.encode(None))


@contextmanager
def write_video(
    file: Path,
    rate: Fraction,
    sound: Sequence[av.AudioStream] = (),
    start: float = 0.0,
    original: Path | None = None,
) -> Iterator[VideoWriter]:
    """A writer whose file appears when it is complete.

    `start` is the time of the sound's zero. The file gets the permissions of `original`.
    """
    if file.suffix.lower() not in WRITABLE_VIDEO_SUFFIXES:
        raise AlprError(f"{file}: a video's name must end in {', '.join(WRITABLE_VIDEO_SUFFIXES)}")
    try:
        with atomic(file, original) as draft, av.open(draft.absolute(), "w") as container:
            for stream in sound:
                if stream.codec_context.name not in container.supported_codecs:
                    raise VideoError(
                        f"{file} can't hold {stream.codec_context.name} sound; use .mkv"
                    )
            writer = VideoWriter(container, rate, sound, start)
            yield writer
            writer.finish()
    except av.FFmpegError as error:
        raise VideoError(f"{file}: {reason(error)}") from None
