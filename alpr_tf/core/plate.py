"""What reading a photo gives."""

from dataclasses import dataclass, field, replace
from typing import Any

Point = tuple[float, float]

SURE = 0.9
"""The confidence from which a reading may open a gate."""


@dataclass(frozen=True)
class Plate:
    """One plate, in pixels of the upright photo.

    `confidence` estimates the chance that the whole text is right. `box` is x1, y1, x2, y2, and
    `corners` run top left, top right, bottom right, bottom left. `hinted` says that a pattern
    changed the text. `formatted` is the text in the groups that the plate shows, such as
    `ZX T 482`. `partial` says that characters may be cut off or hidden.
    """

    text: str
    confidence: float
    box: tuple[float, float, float, float]
    corners: tuple[Point, Point, Point, Point]
    hinted: bool = False
    formatted: str = ""
    partial: bool = False

    def __post_init__(self) -> None:
        if self.formatted.replace(" ", "") != self.text:
            object.__setattr__(self, "formatted", self.text)

    @classmethod
    def at(
        cls,
        corners: Any,
        text: str,
        confidence: float,
        hinted: bool = False,
        formatted: str = "",
        partial: bool = False,
    ) -> "Plate":
        """A plate with the corners of an array `(4, 2)`, rounded for printing."""
        a, b, c, d = ((round(x, 1), round(y, 1)) for x, y in corners.tolist())
        xs, ys = zip(a, b, c, d, strict=True)
        box = (min(xs), min(ys), max(xs), max(ys))
        return cls(text, round(confidence, 4), box, (a, b, c, d), hinted, formatted, partial)

    def to_dict(self) -> dict[str, Any]:
        flags = {"hinted": self.hinted, "partial": self.partial}
        return {
            "text": self.text,
            "formatted": self.formatted,
            "confidence": self.confidence,
            "box": list(self.box),
            "corners": [list(corner) for corner in self.corners],
        } | {name: True for name, is_set in flags.items() if is_set}


@dataclass(frozen=True)
class Result:
    """One input of `PlateReader.read_many`: its plates, or else the `error` that stopped it.

    `source` is the path as given, or the input's position if it was no path. For a TIFF of
    several pages, `pages` holds a result for each, `plates` holds all their plates page by page,
    and the size is the first page's.
    """

    source: str | int
    width: int = 0
    height: int = 0
    plates: list[Plate] = field(default_factory=list)
    error: str | None = None
    pages: tuple["Result", ...] = ()

    @classmethod
    def of_pages(cls, pages: list["Result"]) -> "Result":
        """One file's result, from those of its pages."""
        if len(pages) == 1:
            return pages[0]
        plates = [plate for page in pages for plate in page.plates]
        return replace(pages[0], plates=plates, pages=tuple(pages))

    @property
    def first_page(self) -> "Result":
        return self.pages[0] if self.pages else self

    def to_dict(self) -> dict[str, Any]:
        if self.error is not None:
            return {"source": self.source, "error": self.error}
        if self.pages:
            numbered = enumerate(self.pages, 1)
            plates = [p.to_dict() | {"page": n} for n, page in numbered for p in page.plates]
            return self.first_page.to_dict() | {"pages": len(self.pages), "plates": plates}
        plates = [plate.to_dict() for plate in self.plates]
        return {"source": self.source, "width": self.width, "height": self.height, "plates": plates}
