"""Cells that say whether a plate may enter: a status, a last day, or a note such as "banned"."""

import re
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

from alpr_tf.core.alphabet import clean
from alpr_tf.core.normalise import capitals
from alpr_tf.watch.entries import LineError

STATUS_HEADER = re.compile(
    r"(ACCESS|PERMIT|ENTRY)?(STATUS|STATUT)|ACCESS|ACTION|ESTADO|ZUGANG|状态"
)
ALLOWED_HEADER = re.compile(
    r"(IS)?(ALLOW(ED)?|ACTIVE|ENABLED|VALID|AUTHORI[SZ]ED|APPROVED|PERMITTED)"
)
BANNED_HEADER = re.compile(
    r"(IS)?(BAN(NED)?|BLOCKED|BARRED|BLACKLIST(ED)?|DENIED|REVOKED|DISABLED|SUSPENDED|GESPERRT)"
)
UNTIL_HEADER = re.compile(
    r"(PERMIT|ACCESS)?(EXPIR(ES|Y|ATION)(DATE|ON)?|VALID(TO|UNTIL)|UNTIL|ENDDATE)"
)

_BAN_WORDS = (
    "banned",
    "barred",
    "blacklist",
    "revoked",
    "no entry",
    "no access",
    "do not admit",
    "do not allow",
    "do not open",
)
_BAN_CELLS = (
    *("blocked", "denied", "deny", "not allowed", "suspended", "expired", "inactive", "cancelled"),
    *("ban", "canceled", "gesperrt", "interdit", "bloqueado", "黑名单", "ممنوع", "محظور"),
)
_BAN_IN_NOTE = re.compile(rf"(?<!not )\b({'|'.join(_BAN_WORDS)})|^\W*({'|'.join(_BAN_CELLS)})\W*$")
_ANY_BAN = re.compile("|".join((*_BAN_WORDS, *_BAN_CELLS)))
_YES = {"yes", "y", "true", "1", "x", "on", "ja", "oui", "si", "sí", "✓", "✔"}
_NO = {"no", "n", "false", "0", "off", "nein", "non"}
_ALLOWED = {
    *("allow", "allowed", "active", "ok", "valid", "approved", "enabled", "granted", "permitted"),
    *("authorised", "authorized", "current", "open", "paid", "whitelist", "whitelisted"),
    *("resident", "staff", "employee", "visitor", "guest", "member", "owner", "tenant", "vip"),
    *("aktiv", "erlaubt", "actif", "activo", "正常", "白名单"),
}
_REFUSED = {
    "block",
    "disabled",
    "invalid",
    "refused",
    "rejected",
    "removed",
    "sold",
    "stolen",
}
_TIME_OF_DAY = re.compile(r"[ T]\d\d?:\d\d.*")
_DAY_FORMATS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y"),
)


def may_hold_bans(text: str) -> bool:
    """Whether `note_bans` could be true of any part of `text`. It is far quicker to tell."""
    return bool(_ANY_BAN.search(text.lower()))


def note_bans(cell: str) -> bool:
    """Whether a note says that its plate must stay out."""
    return bool(_BAN_IN_NOTE.search(cell.lower()))


@lru_cache(maxsize=256)
def status_bans(header: str, cell: str) -> bool:
    """Whether `cell`, in the status column named `header`, keeps its plate out."""
    name, value = clean(header), capitals(cell).lower().rstrip(".!")
    if value in _REFUSED or note_bans(value):
        return True
    if BANNED_HEADER.fullmatch(name):
        if value in _YES or value in _NO or not value:
            return value in _YES
    elif value in _NO:
        return True
    elif value in _YES or value in _ALLOWED or (not value and STATUS_HEADER.fullmatch(name)):
        return False
    raise LineError(
        f"can't tell whether {cell!r} under {header!r} lets the plate in; write yes or no, "
        "or give the column another name if it is only a note"
    )


@lru_cache(maxsize=16384)
def last_day(cell: str) -> date | None:
    """The day in an expiry column, or None for "never". Of 01/02 and 02/01, the earlier."""
    if not any(map(str.isdigit, cell)):
        return None
    return _earliest_meaning(_TIME_OF_DAY.sub("", cell))


@lru_cache(maxsize=16384)
def _earliest_meaning(cell: str) -> date:
    days = []
    for day_format in _DAY_FORMATS:
        if day_format[2] not in cell:  # Trying a format is slow, and most have another separator.
            continue
        with suppress(ValueError):
            days.append(datetime.strptime(cell, day_format).date())
    if not days:
        raise LineError(f"can't read the last day {cell!r}; write it as 2030-12-31")
    return min(days)
