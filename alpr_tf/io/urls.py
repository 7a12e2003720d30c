"""Keeping the secrets in a URL out of every message."""

import re

_URL = re.compile(r"([a-z][a-z0-9+]+)://(.*)", re.IGNORECASE | re.DOTALL)
_HOST = re.compile(r"(?:[^/?#]*@)?([\w.-]+|\[[0-9a-f:]+\])(:\d+)?(?:[/?#][^@]*)?", re.IGNORECASE)


def is_url(source: object) -> bool:
    return isinstance(source, str) and bool(_URL.fullmatch(source))


def without_secrets(text: str) -> str:
    """Cut `text` after the host of the first URL in it.

    Cameras take passwords before the host, in the path and in the query. Where a stray `@` makes
    it unclear what the host is, that goes too.
    """
    if not (url := _URL.search(text)):
        return text
    host = _HOST.fullmatch(url[2])
    return f"{text[: url.start()]}{url[1]}://{host[1] + (host[2] or '') if host else '...'}"
