"""The options that post events to a URL."""

import argparse
import hashlib
import os
import threading
from pathlib import Path
from typing import Any

from alpr_tf.cli.terminal import complain
from alpr_tf.core.errors import AlprError

PATIENCE_SECONDS, PATIENCE_WHEN_STOPPED = 40.0, 5.0
"""How long the end of a run waits for a receiver that takes nothing."""


def add_webhook_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--webhook", metavar="URL", help="post each event as JSON; by default, $ALPR_TF_WEBHOOK"
    )
    parser.add_argument(
        "--outbox",
        type=Path,
        metavar="FILE",
        help="where events wait for the webhook; by default, in your state folder",
    )


class Poster:
    """Posts events through an outbox on disk, starting with those that an earlier run left."""

    def __init__(self, url: str, file: Path | None) -> None:
        from alpr_tf.outbox.delivery import Outbox
        from alpr_tf.outbox.file_queue import FileQueue
        from alpr_tf.outbox.webhook import Webhook

        self._webhook = Webhook(url)
        self._queue = FileQueue(file or _default_file(self._webhook.destination))
        if file:  # With no folder for the default, events still go out, with a warning.
            self._queue.prepare()
        self._outbox = Outbox(self._queue, self._webhook, self._webhook.name)

    def post(self, event: dict[str, Any]) -> None:
        from alpr_tf.outbox.messages import Message

        self._outbox.put(Message(event["id"], event))

    def finish(self, stop: threading.Event) -> bool:
        """Deliver what can be, and say whether that was all. `stop` shortens the wait."""
        try:
            self._outbox.wait(PATIENCE_SECONDS, stop)
            if stop.is_set():
                self._outbox.wait(PATIENCE_WHEN_STOPPED)
        finally:
            if left := self._outbox.close():
                events = "1 event was" if left == 1 else f"{left} events were"
                outbox = f"the next run posts what {self._queue.file} holds"
                complain(f"{self._webhook.name}: {events} not delivered; {outbox}")
        return not left


def open_poster(args: argparse.Namespace) -> Poster | None:
    url = args.webhook or os.environ.get("ALPR_TF_WEBHOOK")
    if args.outbox and not url:
        raise AlprError("--outbox needs --webhook, or ALPR_TF_WEBHOOK")
    return Poster(url, args.outbox) if url else None


def _default_file(destination: str) -> Path:
    """One file for each receiver, so that no event goes to a receiver that it was not meant for."""
    import platformdirs

    systemd_folder = os.environ.get("STATE_DIRECTORY", "").split(":")[0]
    folder = Path(systemd_folder or platformdirs.user_state_dir("alpr-tf", appauthor=False))
    return folder / f"outbox-{hashlib.sha256(destination.encode()).hexdigest()[:16]}.sqlite"
