"""The fonts that every install has, and the system's."""

from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from fontTools.ttLib import TTFont
from PIL import ImageFont

SHIPPED_FONTS = Path(__file__).parents[1] / "fonts"


def _package_folder(name: str) -> Path:
    """Where a package lies, without importing it."""
    spec = find_spec(name)
    assert spec and spec.submodule_search_locations, f"{name} is not installed"
    return Path(next(iter(spec.submodule_search_locations)))


def bundled_fonts() -> list[Path]:
    """matplotlib's DejaVu faces, boldest first, and our parts of Noto's, CJK last."""
    folder = _package_folder("matplotlib") / "mpl-data" / "fonts" / "ttf"
    names = ("Sans-Bold", "Sans", "SansMono-Bold", "SansMono", "Serif-Bold", "Serif-Italic")
    ours = (SHIPPED_FONTS / name for name in ("Arabic.ttf", "Thai.ttf", "CJK.otf"))
    return [*(folder / f"DejaVu{name}.ttf" for name in names), *ours]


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


@cache
def coverage(file: Path) -> frozenset[str]:
    """A font's characters. None for a damaged file, on which fontTools raises nearly any type."""
    try:
        sized_font(file, 16)
        return font_characters(file)
    except Exception:
        return frozenset()


@cache
def system_fonts() -> list[Path]:
    from matplotlib.font_manager import findSystemFonts

    return sorted(map(Path, findSystemFonts()))


@lru_cache(maxsize=1024)
def font_for(character: str, size: int) -> ImageFont.FreeTypeFont:
    """A bundled font that has `character`, or else one of the system's, or else any."""
    for files in (bundled_fonts, system_fonts):
        if found := next((file for file in files() if character in coverage(file)), None):
            return sized_font(found, size)
    return sized_font(bundled_fonts()[0], size)
