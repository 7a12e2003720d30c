"""Timestamps that never run backwards."""


class Timeline:
    """After a jump back, or a frame with no time, time goes on from the frame before."""

    def __init__(self) -> None:
        self.interval = 0.04
        self._offset = 0.0
        self._last: float | None = None

    def place(self, time: float | None) -> float:
        placed = None if time is None else time + self._offset
        if self._last is not None:
            if placed is not None and placed > self._last:
                self.interval = min(placed - self._last, 1.0)
            else:
                placed = self._last + self.interval
                self._offset = self._offset if time is None else placed - time
        self._last = placed or 0.0
        return self._last
