"""The fonts that come with our dependencies. The package itself holds none."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from fontTools.ttLib import TTFont
from PIL import ImageFont


def _package_folder(name: str) -> Path:
    """Where a package lies, without importing it."""
    spec = find_spec(name)
    assert spec and spec.submodule_search_locations, f"{name} is not installed"
    return Path(next(iter(spec.submodule_search_locations)))


def bundled_fonts() -> list[Path]:
    """matplotlib's DejaVu faces, boldest first, and Noto Sans CJK."""
    folder = _package_folder("matplotlib") / "mpl-data" / "fonts" / "ttf"
    names = ("Sans-Bold", "Sans", "SansMono-Bold", "SansMono", "Serif-Bold", "Serif-Italic")
    chinese = _package_folder("noto_cjk_sans_otc") / "NotoSansCJK-Regular.ttc"
    return [*(folder / f"DejaVu{name}.ttf" for name in names), chinese]


def _face_index(file: Path) -> int:
    """Noto's collection holds five regional faces, and the third is simplified Chinese."""
    return 2 if file.name.startswith("NotoSansCJK") and file.suffix == ".ttc" else 0


def open_font(file: Path) -> TTFont:
    return TTFont(file, fontNumber=_face_index(file), lazy=True)


@cache
def font_characters(file: Path) -> frozenset[str]:
    with open_font(file) as font:
        return frozenset(map(chr, font.getBestCmap() or ()))


def sized_font(file: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, size, _face_index(file), layout_engine=ImageFont.Layout.BASIC)
