"""Removing the combs that interlaced video draws on whatever moves.

Its even and odd rows are taken at different times. Recorders often drop the flag that says so,
so the combs themselves are looked for. Only they are touched: what stands still keeps every row.
"""

import cv2
import numpy as np

_COLUMN_STEP = 8
"""Combs are looked for in every so many columns."""
_TOOTH = 16
"""Grey levels by which a row must stand out from both of its neighbours."""
_TEETH = np.ones((4, 1), np.uint8)
"""So many rows in a run make a comb. A lens blurs any real stripes that are as fine."""
_CELL = 32
"""Combs are counted in squares of this many pixels, and removed from those around too."""
_FEWEST_TEETH = 6
_AROUND = np.ones((3, 5), np.uint8)


def without_combs(pixels: np.ndarray) -> np.ndarray:
    """Pixels `(H, W)` or `(H, W, 3)` whose odd rows, where combed, are made from the even ones.

    Returns `pixels` itself if it has no combs.
    """
    height, width = pixels.shape[:2]
    if min(height, width) < _CELL:
        return pixels
    cells = _combed_cells(pixels if pixels.ndim == 2 else pixels[..., 1])
    if cells is None:
        return pixels
    between = cv2.addWeighted(pixels[:-2:2], 0.5, pixels[2::2], 0.5, 0)
    mask = cv2.resize(cells, (width, len(between)), interpolation=cv2.INTER_NEAREST)
    mended = pixels.copy()
    mended[1:-1:2] = cv2.copyTo(between, mask, pixels[1:-1:2].copy())
    return mended


def _combed_cells(grey: np.ndarray) -> np.ndarray | None:
    """A coarse mask of the places to mend, or None if there are none."""
    columns = np.ascontiguousarray(grey[:, ::_COLUMN_STEP])
    above, row, below = columns[:-2], columns[1:-1], columns[2:]
    lighter = cv2.subtract(row, cv2.max(above, below))
    darker = cv2.subtract(cv2.min(above, below), row)
    teeth = cv2.erode(cv2.max(lighter, darker), _TEETH) > _TOOTH
    ys, xs = np.divmod(np.flatnonzero(teeth), teeth.shape[1])
    if len(ys) < _FEWEST_TEETH:
        return None
    counts = np.zeros([side // _CELL + 1 for side in grey.shape], np.float32)
    np.add.at(counts, (ys // _CELL, xs * _COLUMN_STEP // _CELL), 1)
    combed = (counts >= _FEWEST_TEETH).astype(np.uint8)
    return cv2.dilate(combed, _AROUND) if combed.any() else None
