"""Keeping the secrets in a URL out of every message."""

import re

_URL = re.compile(r"([a-z][a-z0-9+]+)://(.*)", re.IGNORECASE | re.DOTALL)
_HOST = re.compile(
    r"(?:[^/?#]*@)?([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(?:[/?#][^@]*)?", re.IGNORECASE
)
_MISTYPED = re.compile(
    r"""(?<!\S) (?:
        \S*? (?:rts?ps?|rstps?|https?) (?:[:;]|//|\\\\)     # rtsp:/camera, http//camera
        | (?![a-z]:[\\/]) [^\s:]* : \S* @                   # user:password@camera, but not C:\a@b
        | \S* [/?&_] (?:\w*pass\w*|\w*pwd?|token|\w*key|auth|secret) =
    )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


def is_url(source: object) -> bool:
    return isinstance(source, str) and bool(_URL.fullmatch(source))


def without_secrets(text: str) -> str:
    """Cut `text` after the host of the first URL in it.

    Cameras take passwords before the host, in the path and in the query. Where a stray `@` makes
    it unclear what the host is, that goes too. Of a mistyped URL, nothing is shown.
    """
    url = _URL.search(text)
    before = text[: url.start()] if url else text
    if mistyped := _MISTYPED.search(before):
        return f"{text[: mistyped.start()]}(a mistyped URL)"
    if not url:
        return text
    host = _HOST.fullmatch(url[2])
    return f"{before}{url[1]}://{host[1] + (host[2] or '') if host else '...'}"
