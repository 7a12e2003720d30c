"""What a list holds, whether it came from a file or from a database."""

from dataclasses import dataclass, field
from datetime import date

from alpr_tf.core.spellings import spellings


@dataclass(slots=True)
class Entry:
    """One listed plate.

    `typed` is the plate as it was typed; store that, since its gaps and its order of letters
    count. `line` is where the file has it. After the day `until` it is no longer allowed.
    """

    typed: str
    note: str = ""
    line: int = 0
    banned: bool = False
    until: date | None = None

    @property
    def text(self) -> str:
        """The plate as a reader gives it: `ab-123 cd` is `AB123CD`."""
        return spellings(self.typed).text


@dataclass(frozen=True, slots=True)
class Remark:
    """Something to tell the user about a line, such as why it gave no entry."""

    line: int
    message: str


@dataclass
class ParsedList:
    """What was understood of a list's text, and what was not taken."""

    entries: list[Entry] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)


class LineError(Exception):
    """What is wrong with a line. The parser adds the list's name, and raises an `AlprError`."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line
