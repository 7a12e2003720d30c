"""Sending a message as an HTTP POST."""

import base64
import json
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from alpr_tf.core.errors import AlprError
from alpr_tf.io.urls import without_secrets
from alpr_tf.outbox.messages import Message, NotDelivered, Refused

CONNECT_SECONDS = 5.0
FIRST_ANSWER_SECONDS, LONGEST_ANSWER_SECONDS = 30.0, 240.0
_ABOUT_THE_MESSAGE = (400, 409, 413, 422)
"""Any other failure, such as 401 or 404, would meet the next message too."""
_URL_PUNCTUATION = "%/?&=+:;,@!$'()*[]"


class Webhook:
    """A `Sender` that posts the payload as JSON, with the id as `Idempotency-Key`.

    A user and password in the URL become basic authentication. Redirects are not followed. Each
    time that the receiver is too slow, it is given twice as long, so that it gets few repeats.

    Attributes:
        name: The URL without its secrets.
        destination: The URL without its user and password.
    """

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            self._host, self._port = parts.hostname or "", parts.port
            if parts.scheme not in ("http", "https") or not self._host:
                raise ValueError
        except ValueError:
            raise AlprError("the webhook must be an http:// or https:// URL") from None
        path = urlunsplit(("", "", parts.path or "/", parts.query, ""))
        self._path = quote(path, _URL_PUNCTUATION)
        self._connection = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        self._answer_seconds = FIRST_ANSWER_SECONDS
        self._headers = {"Content-Type": "application/json"}
        if parts.username is not None:
            secret = unquote(f"{parts.username}:{parts.password or ''}").encode()
            self._headers["Authorization"] = f"Basic {base64.b64encode(secret).decode()}"
        self.name = without_secrets(url)
        self.destination = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{self._path}"

    def __call__(self, message: Message) -> None:
        try:
            status = self._post(message)
        except (OSError, HTTPException, ValueError) as error:  # Its text may quote the URL.
            raise NotDelivered(getattr(error, "strerror", None) or type(error).__name__) from None
        if status in _ABOUT_THE_MESSAGE:
            raise Refused(f"status {status}")
        if status >= 300:
            raise NotDelivered(f"status {status}")

    def _post(self, message: Message) -> int:
        body, headers = json.dumps(message.payload), self._headers | {"Idempotency-Key": message.id}
        with closing(self._connection(self._host, self._port, timeout=CONNECT_SECONDS)) as link:
            link.request("POST", self._path, body.encode(), headers)
            link.sock.settimeout(self._answer_seconds)
            try:
                return link.getresponse().status
            except TimeoutError:
                self._answer_seconds = min(2 * self._answer_seconds, LONGEST_ANSWER_SECONDS)
                raise NotDelivered("no answer in time") from None
