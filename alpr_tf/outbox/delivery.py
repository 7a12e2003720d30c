"""The loop that takes messages from a queue to a sender."""

import logging
import threading
import time
from collections import deque
from collections.abc import Collection
from contextlib import suppress

import tenacity

from alpr_tf.outbox.messages import Message, NotDelivered, Queue, QueueError, Refused, Sender

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 5.0
_POLL_SECONDS = 0.5
"""How often an idle outbox looks for messages that another process has put."""
_WAITING_STEP = 0.02
_log = logging.getLogger(__name__)


class Outbox:
    """Delivers messages at least once and in order, from a thread of its own.

    A message leaves the queue only when it has been delivered, and is tried until then. One that
    is refused stays too, but holds up no other, and is tried again by the next `Outbox`. While
    the queue's storage fails, new messages wait in memory and still go out.

    Args:
        queue: Where messages wait. What it holds already goes first.
        send: Makes one try at delivering.
        name: What to call the receiver in the log.

    Example:
        outbox = Outbox(FileQueue(Path("outbox.sqlite")), Webhook(url), "the gate")
        outbox.put(Message(event.id, event.to_dict()))
        outbox.wait(patience=30)
        undelivered = outbox.close()
    """

    def __init__(self, queue: Queue, send: Sender, name: str) -> None:
        self._queue, self._send, self._name = queue, send, name
        self._unsaved: deque[Message] = deque()
        self._unsaved_lock = threading.Lock()
        self._refused: frozenset[str] = frozenset()
        self._refused_unsaved = 0
        self._delivered_but_stored: frozenset[str] = frozenset()
        self._wake, self._closed = threading.Event(), threading.Event()
        self.problem: str | None = None
        """Why the last try failed, or None if it did not."""
        threading.Thread(target=self._work, name="alpr-tf outbox", daemon=True).start()

    def put(self, message: Message) -> None:
        """Store a message for delivery. It never waits for the receiver."""
        with self._unsaved_lock:
            was_failing = bool(self._unsaved)
            self._unsaved.append(message)
            try:
                while self._unsaved:
                    self._queue.put(self._unsaved[0])
                    self._unsaved.popleft()
            except QueueError as error:
                if not was_failing:
                    _log.warning("%s; events wait in memory, which a restart loses", error)
        self._wake.set()

    def wait(self, patience: float, stop: threading.Event | None = None) -> None:
        """Wait until all is delivered, `patience` seconds deliver nothing, or `stop` is set."""
        stop, before, deadline = stop or threading.Event(), None, 0.0
        while waiting := self._count(self._refused | self._delivered_but_stored):
            if before is None or waiting < before:
                deadline = time.monotonic() + patience
            if time.monotonic() > deadline or stop.wait(_WAITING_STEP):
                return
            before = waiting

    def close(self) -> int:
        """Stop delivering, and return how many messages are left."""
        self._closed.set()
        self._wake.set()
        return self._count(self._delivered_but_stored) + self._refused_unsaved

    def _count(self, skipping: Collection[str]) -> int:
        with self._unsaved_lock:
            try:
                return len(self._unsaved) + self._queue.count(skipping)
            except QueueError:
                return len(self._unsaved)

    def _work(self) -> None:
        while not self._closed.is_set():
            self._wake.clear()
            try:
                is_busy = self._deliver_stored() or self._deliver_unsaved()
            except NotDelivered:  # Only closing ends the tries.
                return
            except Exception:
                _log.exception("%s: delivering failed", self._name)
                self._closed.wait(LONGEST_PAUSE)
                continue
            if not is_busy:
                self._wake.wait(_POLL_SECONDS)

    def _deliver_stored(self) -> bool:
        """Deliver the queue's next message, and say whether there was one."""
        skipping = self._refused | self._delivered_but_stored
        with suppress(QueueError), self._queue.claim(skipping) as message:
            if message is None:
                return False
            if self._deliver(message):
                self._remove(message)
            else:
                self._refused |= {message.id}
            return True
        return False

    def _remove(self, message: Message) -> None:
        try:
            self._queue.remove(message.id)
        except QueueError as error:
            _log.warning("%s; event %s will be repeated after a restart", error, message.id)
            self._delivered_but_stored |= {message.id}

    def _deliver_unsaved(self) -> bool:
        """The same for a message in memory. `put` may move it to the queue meanwhile."""
        with self._unsaved_lock:
            if not self._unsaved:
                return False
            message = self._unsaved[0]
        is_delivered = self._deliver(message)
        with self._unsaved_lock:
            if self._unsaved and self._unsaved[0] is message:
                self._unsaved.popleft()
                self._refused_unsaved += not is_delivered
            elif is_delivered:
                self._remove(message)
        return True

    def _deliver(self, message: Message) -> bool:
        """Try until the message is delivered, which gives True, or refused."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(NotDelivered),
            wait=tenacity.wait_exponential(multiplier=FIRST_PAUSE, max=LONGEST_PAUSE),
            sleep=self._pause,
            before_sleep=self._report,
        )
        try:
            retrying(self._send, message)
        except Refused as error:
            _log.warning("%s: %s; event %s is set aside", self._name, error, message.id)
            return False
        if self.problem:
            _log.warning("%s: delivering again", self._name)
        self.problem = None
        return True

    def _pause(self, seconds: float) -> None:
        if self._closed.wait(seconds):
            raise NotDelivered("closed")

    def _report(self, attempt: tenacity.RetryCallState) -> None:
        """Log a problem when it begins, not at every try."""
        assert attempt.outcome
        problem = str(attempt.outcome.exception())
        if problem != self.problem:
            _log.warning("%s: %s; events wait, and are tried again", self._name, problem)
        self.problem = problem
