"""Removing the combs that interlaced video draws on whatever moves.

Its even and odd rows are taken at different times. Recorders often drop the flag that says so,
so the combs themselves are looked for. Only they are touched: what stands still keeps every row.
"""

import cv2
import numpy as np

_COLUMN_STEP = 8
"""Combs are looked for in every so many columns."""
_TOOTH = 12
"""Grey levels by which a row must stand out from both of its neighbours."""
_TEETH = np.ones((4, 1), np.uint8)
"""So many rows in a run make a comb. A lens blurs any real stripes that are as fine."""
_CELL = 32
"""Combs are counted in squares of this many pixels, and removed from those around too."""
_FEWEST_TEETH = 6
_AROUND = np.ones((5, 5), np.uint8)
_SMALLEST_SIDE = 4 * _CELL
"""Optical flow needs room."""
_FINEST_SCALE = 1
"""Flow is measured at half size. Any coarser, and small plates lose their detail."""
_MISFIT, _MISFIT_WINDOW = 24, (15, 5)
"""Moved rows that differ from their neighbours by this mean grey level did not find their place."""


def without_combs(pixels: np.ndarray) -> np.ndarray:
    """Pixels `(H, W)` or `(H, W, 3)` whose odd rows, where combed, are put in step with the even.

    Returns `pixels` itself if it has no combs.
    """
    height, width = pixels.shape[:2]
    if min(height, width) < _SMALLEST_SIDE:
        return pixels
    cells = _combed_cells(_grey(pixels))
    if cells is None:
        return pixels
    mended = pixels.copy()
    odd_rows, between = mended[1:-1:2], cv2.addWeighted(pixels[:-2:2], 0.5, pixels[2::2], 0.5, 0)
    mask = cv2.resize(cells, (width, len(between)), interpolation=cv2.INTER_NEAREST)
    x, y, across, down = cv2.boundingRect(mask)
    area = np.s_[y : y + down, x : x + across]
    moved = _moved_onto(odd_rows[area].copy(), between[area].copy())
    odd_rows[area] = cv2.copyTo(moved, mask[area], odd_rows[area].copy())
    return mended


def _moved_onto(rows: np.ndarray, target: np.ndarray) -> np.ndarray:
    """`rows` moved by optical flow to fit `target`, or `target` itself where that fails."""
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    flow.setFinestScale(_FINEST_SCALE)
    motion = flow.calc(_grey(target), _grey(rows), None)  # type: ignore[call-overload]
    ys, xs = (np.arange(side, dtype=np.float32) for side in rows.shape[:2])
    xs, ys = xs + motion[..., 0], ys[:, None] + motion[..., 1]
    moved = cv2.remap(rows, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    misfit = cv2.blur(cv2.absdiff(_grey(moved), _grey(target)), _MISFIT_WINDOW) > _MISFIT
    return cv2.copyTo(target, misfit.astype(np.uint8), moved)


def _grey(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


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
