"""Covering plates in photos and video, for good."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from alpr_tf.core.errors import ImageError
from alpr_tf.core.geometry import enclosing_box, intersection, with_margin
from alpr_tf.core.parallel import ordered_map
from alpr_tf.inference.reader import READ_AHEAD_PIXELS, PlateReader
from alpr_tf.io.folders import is_video
from alpr_tf.io.images import Photo, load_image, save_pages
from alpr_tf.io.outputs import check_outputs
from alpr_tf.io.sources import Source
from alpr_tf.redaction.search import PlateSearch

GREY = 110
_LEFTOVER_MARGIN = (0.08, 0.18)
_ROUNDS = 8


class Redactor:
    """Paints over all that may be a plate, legible or not. Threads may share one.

    Example:
        covered = Redactor().redact_file("street.jpg", "public/street.jpg")
    """

    def __init__(self, reader: PlateReader | None = None) -> None:
        self.reader = reader or PlateReader()
        self._search = PlateSearch(self.reader.spotting)

    def find(self, grey: np.ndarray) -> np.ndarray:
        """Boxes `(N, 4)` to cover in grey pixels `(H, W)`."""
        return self._search.find(grey)

    def redact(self, source: Source) -> tuple[np.ndarray, int]:
        """A photo as upright RGB pixels with its plates covered, and how many places that took.

        Raises `ImageError` for a TIFF file of several pages, which takes `redact_file`.
        """
        with closing(Photo(source)) as photo:
            if photo.page_count > 1:
                raise ImageError(f"this file has {photo.page_count} pages; use redact_file")
            pixels = photo.decode("RGB").copy()
        boxes, count = self.find(load_image(pixels)), 0
        for _ in range(_ROUNDS):  # Until the reader itself finds nothing.
            _cover(pixels, boxes)
            count += _count(boxes)
            left = [plate.corners for plate in self.reader.read(pixels)]
            if not left:
                return pixels, count
            boxes = enclosing_box(with_margin(np.array(left), _LEFTOVER_MARGIN))
        raise ImageError("a plate can still be read after covering")

    def redact_file(
        self,
        source: str | os.PathLike[str],
        target: str | os.PathLike[str],
        *,
        overwrite: bool = False,
    ) -> int:
        """Write a photo or video without its plates or its metadata. On failure, write nothing.

        Args:
            source: The file to redact. The new one gets its permissions.
            target: The new file, whose suffix sets the format.
            overwrite: Whether `target` may be replaced. `source` never is.

        Returns:
            The number of places covered on all pages; in a video, the most in any frame.
        """
        source, target = Path(source), Path(target)
        check_outputs([target], inputs=[source], overwrite=overwrite)
        if is_video(source):
            return self._redact_video(source, target)
        counts: list[int] = []

        def covered(page: np.ndarray) -> np.ndarray:
            pixels, count = self.redact(page)
            counts.append(count)
            return pixels

        with closing(Photo(source)) as photo:
            save_pages(map(covered, photo.decode_pages("RGB")), target, source)
        return sum(counts)

    def _redact_video(self, source: Path, target: Path) -> int:
        """Two passes, so that a plate is covered before the frame in which it is first found."""
        from alpr_tf.redaction.covers import bridge
        from alpr_tf.video.sources import Video
        from alpr_tf.video.writer import write_video

        times: list[float] = []

        def greys() -> Iterator[np.ndarray]:
            with closing(Video(source, self.reader.threads)) as video:
                for frame in video.frames():
                    times.append(frame.time)
                    yield frame.grey()

        with closing(Video(source, self.reader.threads)) as video:
            sound = video.container.streams.audio
            with write_video(target, video.rate, sound, video.start, source) as writer:
                found = list(
                    ordered_map(self.find, greys(), self.reader.threads, np.size, READ_AHEAD_PIXELS)
                )
                frames = video.frames(writer.write_sound)
                for frame, boxes in zip(frames, bridge(times, found), strict=True):
                    pixels = frame.rgb()
                    _cover(pixels, boxes)
                    writer.write(pixels, frame)
        return max(map(_count, found))


def _cover(pixels: np.ndarray, boxes: np.ndarray) -> None:
    """One flat grey, which unlike a blur or a mosaic keeps nothing of what was there."""
    for x1, y1, x2, y2 in np.maximum(boxes + np.array([-1, -1, 2, 2]), 0).astype(int):
        pixels[y1:y2, x1:x2] = GREY


def _count(boxes: np.ndarray) -> int:
    """Boxes that overlap an earlier one are the same place, found twice."""
    overlap = intersection(boxes[:, None], boxes) > 0
    return int((~np.tril(overlap, -1).any(axis=1)).sum())
