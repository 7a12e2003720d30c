"""Covering plates in photos and video, for good."""

import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from alpr_tf.core.errors import AlprError, ImageError
from alpr_tf.core.files import is_same_file
from alpr_tf.core.geometry import area, enclosing_box, intersection, with_margin
from alpr_tf.core.parallel import ordered_map
from alpr_tf.inference.reader import READ_AHEAD_PIXELS, PlateReader
from alpr_tf.inference.spotting import Spotting
from alpr_tf.io.folders import is_video
from alpr_tf.io.images import Source, load_image, save_image

_MARGIN, _DOUBTFUL_MARGIN = (0.08, 0.18), (0.16, 0.35)
_SMALL = 0.012
GREY = 110
_LIKELY, _LEAST_EVIDENCE = 0.45, -4.0
_HUGE, _FEWEST = 4.0, 4
_CLOSER = 3.0
_ROUNDS = 8


class Redactor:
    """Paints over all that may be a plate, legible or not. Threads may share one."""

    def __init__(self, reader: PlateReader | None = None) -> None:
        self.reader = reader or PlateReader()
        usual = self.reader.spotting
        config = replace(usual.config, proposal_threshold=0.0)
        self._near, self._far = (
            Spotting(replace(config, detail=config.detail * scale), usual.detector, usual.reader)
            for scale in (1, _CLOSER)
        )

    def find(self, grey: np.ndarray) -> np.ndarray:
        """Boxes `(N, 4)` to cover: what either network suspects, at two scales, with a margin."""
        near, small = self._near.candidates([grey])[0], _SMALL * grey.size
        far = [c for c in self._far.propose([grey])[0] if area(enclosing_box(c.corners)) < small]
        self._far.look([(candidate, candidate.corners) for candidate in far])
        readable = [c for c in self._near.choose(near) if self._near.is_legible(c)]
        outlines = [with_margin(c.outline, _MARGIN) for c in readable]
        for candidate in near + far:
            both = (candidate.corners, candidate.outline)
            size = max(area(enclosing_box(corners)) for corners in both) / small
            likely = candidate.score > _LIKELY
            # A large place that shows few characters is mostly a railing or a grille.
            fewest = _FEWEST if size > _HUGE else 1
            needed = 0 if len(candidate.classes) >= fewest else self._near.config.plate_threshold
            # The reader can't vouch for a plate too small to read, and a small cover costs little.
            if size < 1 and (likely or candidate.evidence > _LEAST_EVIDENCE * (1 - size) ** 2):
                outlines += [with_margin(corners, _DOUBTFUL_MARGIN) for corners in both]
            elif candidate.evidence > needed and not (
                candidate.is_whole_image or candidate in readable
            ):
                outlines.append(with_margin(candidate.corners, _MARGIN))
        return enclosing_box(np.array(outlines).reshape(-1, 4, 2))

    def redact(self, source: Source) -> tuple[np.ndarray, int]:
        """A photo as upright RGB pixels with its plates covered, and how many covers that took."""
        pixels = load_image(source, "RGB").copy()
        boxes, count = self.find(load_image(pixels)), 0
        for _ in range(_ROUNDS):  # Until the reader itself finds nothing.
            _cover(pixels, boxes)
            count += _count(boxes)
            left = [plate.corners for plate in self.reader.read(pixels)]
            if not left:
                return pixels, count
            boxes = enclosing_box(with_margin(np.array(left), _MARGIN))
        raise ImageError("a plate can still be read after covering")

    def redact_file(self, source: str | os.PathLike[str], target: str | os.PathLike[str]) -> int:
        """Write a photo or video without its plates or its metadata. On failure, write nothing.

        Returns the number of places covered; in a video, the most in any frame.
        """
        source, target = Path(source), Path(target)
        if is_same_file(source, target):
            raise AlprError(f"{target} is the input; redact into another file")
        if is_video(source):
            return self._redact_video(source, target)
        pixels, count = self.redact(source.absolute())
        save_image(pixels, target)
        return count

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
            with write_video(target, video.rate, sound, video.start) as writer:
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
