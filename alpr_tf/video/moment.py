"""One frame, as the tracker sees it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np

from alpr_tf.core.resample import shrink

_THUMBNAIL_WIDTH = 160


@dataclass(frozen=True, eq=False)
class Moment:
    """Grey pixels and their time. `picture` makes the RGB pixels, if snapshots are wanted."""

    grey: np.ndarray
    time: float
    utc: datetime | None = None
    picture: Callable[[], np.ndarray] | None = None

    @cached_property
    def thumbnail(self) -> np.ndarray:
        """A small copy of `grey`, for comparing scenes."""
        height, width = self.grey.shape
        size = (_THUMBNAIL_WIDTH, max(round(_THUMBNAIL_WIDTH * height / width), 1))
        return shrink(self.grey, size)[0]
