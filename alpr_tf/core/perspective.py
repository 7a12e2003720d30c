"""The homography from the unit square to a quadrilateral, for graphs, which have no OpenCV."""

from typing import Any

import numpy as np


def through_unit_square(points: Any, corners: Any, xp: Any = np) -> Any:
    """Where points `(N, 2)` of the unit square land in `(..., 4, 2)`, as `(..., N, 2)`."""
    a, b, c, d = (corners[..., i : i + 1, :] for i in range(4))

    def cross(p: Any, q: Any) -> Any:
        return p[..., :1] * q[..., 1:] - p[..., 1:] * q[..., :1]

    twist, area = a - b + c - d, cross(b - c, d - c)
    area = xp.where(xp.abs(area) < 1e-6, 1.0, area)
    g, h = cross(twist, d - c) / area, cross(b - c, twist) / area
    # Products of matrices, because broadcasting along an axis of 2 is slow.
    places = xp.concatenate([b - a + g * b, d - a + h * d, a], axis=-2)
    depths = xp.concatenate([g, h, xp.ones_like(g)], axis=-2)
    points = xp.concatenate([points, xp.ones_like(points[:, :1])], axis=-1)
    depths = xp.matmul(points, xp.concatenate([depths, depths], axis=-1))
    return xp.matmul(points, places) / xp.maximum(depths, 1e-3)
