"""What an outbox carries, and what it asks of its queue and of its sender."""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Protocol

from alpr_tf.core.errors import AlprError


@dataclass(frozen=True)
class Message:
    """A JSON `payload`. Its `id` is the same in every try, so a receiver can drop repeats."""

    id: str
    payload: dict[str, Any]
    created: datetime = field(default_factory=lambda: datetime.now(UTC))


class QueueError(AlprError):
    """A queue's storage has failed, as on a full disk."""


class NotDelivered(Exception):
    """The receiver did not take a message, and may later. The text holds no secret."""


class Refused(Exception):
    """The receiver objects to this very message, and may well take the next."""


Sender = Callable[[Message], None]
"""Makes one try, and raises `NotDelivered` or `Refused` if it fails.

It is called anew for each try, so it may rewrite a message that has grown old.
"""


class Queue(Protocol):
    """Messages in the order in which they were put. Threads share it. It raises `QueueError`."""

    def put(self, message: Message) -> None: ...

    def claim(self, skipping: Collection[str]) -> AbstractContextManager[Message | None]:
        """The oldest message whose id is not in `skipping`, which no other process gets meanwhile.

        None if there is no such message, or if another process is delivering.
        """

    def remove(self, id: str) -> None:
        """Called while the message is claimed."""

    def count(self, skipping: Collection[str]) -> int: ...
