"""Posting events to a URL from a thread, so that a dead receiver stalls nothing."""

import base64
import json
import logging
import queue
import threading
import time
import uuid
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import unquote, urlsplit, urlunsplit

from alpr_tf.core.errors import AlprError
from alpr_tf.io.urls import without_secrets

_log = logging.getLogger(__name__)


class Webhook:
    """Posts JSON in order. A user and password in the URL become basic authentication.

    Each post is tried again after each of `pauses`, with the same `Idempotency-Key` header.
    """

    def __init__(
        self, url: str, timeout: float = 5.0, pauses: tuple[float, ...] = (0.5, 2, 8)
    ) -> None:
        self._name, self._timeout, self._pauses = without_secrets(url), timeout, pauses
        try:
            self._url = urlsplit(url)
            self._host, self._port = self._url.hostname or "", self._url.port
            if self._url.scheme not in ("http", "https") or not self._host:
                raise ValueError
        except ValueError:
            raise AlprError("the webhook must be an http:// or https:// URL") from None
        self._headers = {"Content-Type": "application/json"}
        if self._url.username is not None:
            secret = unquote(f"{self._url.username}:{self._url.password or ''}").encode()
            self._headers["Authorization"] = f"Basic {base64.b64encode(secret).decode()}"
        self._waiting: queue.Queue[dict[str, Any]] = queue.Queue(1000)
        self._posted = self._delivered = 0
        threading.Thread(target=self._work, name="alpr-tf webhook", daemon=True).start()

    def post(self, event: dict[str, Any]) -> None:
        self._posted += 1
        try:
            self._waiting.put_nowait(event)
        except queue.Full:
            _log.warning("%s: too far behind; an event is not posted", self._name)

    def close(self) -> None:
        """Wait for what is queued, for as long as posts keep getting through."""
        delivered, deadline = -1, 0.0
        while self._waiting.unfinished_tasks:
            if self._delivered != delivered:
                delivered, deadline = self._delivered, time.monotonic() + self._timeout
            elif time.monotonic() > deadline:
                break
            time.sleep(0.02)
        if lost := self._posted - self._delivered:
            _log.warning("%s: %d of %d events were not delivered", self._name, lost, self._posted)

    def _work(self) -> None:
        while True:
            event = self._waiting.get()
            headers = {**self._headers, "Idempotency-Key": event.get("id") or str(uuid.uuid4())}
            for pause in (*self._pauses, None):
                problem, may_pass = self._send(json.dumps(event).encode(), headers)
                if not may_pass or pause is None:
                    break
                time.sleep(pause)
            if problem:
                _log.warning("%s: %s; an event is not posted", self._name, problem)
            else:
                self._delivered += 1
            self._waiting.task_done()

    def _send(self, body: bytes, headers: dict[str, str]) -> tuple[str, bool]:
        """What went wrong, if anything, and whether that may pass. Redirects are not followed."""
        kind = HTTPSConnection if self._url.scheme == "https" else HTTPConnection
        path = urlunsplit(("", "", self._url.path or "/", self._url.query, ""))
        try:
            with closing(kind(self._host, self._port, timeout=self._timeout)) as connection:
                connection.request("POST", path, body, headers)
                status = connection.getresponse().status
        except (OSError, HTTPException, ValueError) as error:  # Its text may quote the URL.
            return getattr(error, "strerror", None) or type(error).__name__, True
        return ("" if status < 300 else f"status {status}"), status >= 500 or status in (408, 429)
