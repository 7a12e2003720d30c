"""Standard output that can't hold up, or end, the work that prints to it."""

import io
import logging
import os
import queue
import threading

_MOST_WAITING = 10_000
_log = logging.getLogger(__name__)


class BackgroundOutput(io.TextIOBase):
    """Writes to a file descriptor from a thread. What a full pipe or disk can't take is dropped."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._is_whole = descriptor, True
        self._waiting: queue.Queue[str] = queue.Queue(_MOST_WAITING)
        threading.Thread(target=self._work, name="alpr-tf output", daemon=True).start()

    def write(self, text: str) -> int:
        try:
            self._waiting.put_nowait(text)
        except queue.Full:
            self._drop("nobody reads it")
        return len(text)

    def finish(self, stop: threading.Event) -> bool:
        """Wait until all is written, or briefly once `stop` is set. Say whether all was."""
        waiter = threading.Thread(target=self._waiting.join, daemon=True)
        waiter.start()
        while waiter.is_alive():
            is_last_wait = stop.is_set()
            waiter.join(1.0)
            if is_last_wait and waiter.is_alive():
                self._drop("nobody reads it")
                break
        return self._is_whole

    def _work(self) -> None:
        while True:
            data = self._waiting.get().encode(errors="backslashreplace")
            try:
                while data:
                    data = data[os.write(self._descriptor, data) :]
            except OSError as error:
                self._drop(error.strerror or "it failed")
            self._waiting.task_done()

    def _drop(self, why: str) -> None:
        if self._is_whole:
            _log.warning("standard output misses events: %s", why.lower())
        self._is_whole = False
