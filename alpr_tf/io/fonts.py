"""The fonts that come with the install, and the system's."""

import os
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from fontTools.ttLib import TTFont
from PIL import ImageFont

from alpr_tf.core.extras import NotInstalledError

SHIPPED_FONTS = Path(__file__).parents[1] / "fonts"
FONT_SUFFIXES = (".ttf", ".otf", ".ttc")

_NOTO_PARTS = [SHIPPED_FONTS / name for name in ("Arabic.ttf", "Marks.ttf", "Thai.ttf", "CJK.otf")]
_DEJAVU_FACES = ("Sans-Bold", "Sans", "SansMono-Bold", "SansMono", "Serif-Bold", "Serif-Italic")
_SYSTEM_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"),
    *("C:/Windows/Fonts", "~/AppData/Local/Microsoft/Windows/Fonts"),
)


def bundled_fonts() -> list[Path]:
    """matplotlib's DejaVu faces, boldest first, and our parts of Noto's, CJK last."""
    matplotlib = find_spec("matplotlib")  # Importing it is slow.
    if not matplotlib or not matplotlib.origin:
        raise NotInstalledError("matplotlib")
    folder = Path(matplotlib.origin).parent / "mpl-data" / "fonts" / "ttf"
    return [*(folder / f"DejaVu{face}.ttf" for face in _DEJAVU_FACES), *_NOTO_PARTS]


def _caption_fonts() -> list[Path]:
    """The light install has no DejaVu, and takes its Latin letters from CJK.otf."""
    try:
        return bundled_fonts()
    except NotInstalledError:
        return _NOTO_PARTS[::-1]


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
    folders = (Path(os.path.expanduser(folder)) for folder in _SYSTEM_FOLDERS)
    files = (file for folder in folders for file in folder.rglob("*"))
    return sorted(file for file in files if file.suffix.lower() in FONT_SUFFIXES)


@lru_cache(maxsize=1024)
def font_for(character: str, size: int) -> ImageFont.FreeTypeFont:
    """A bundled font that has `character`, or else one of the system's, or else any."""
    for files in (_caption_fonts, system_fonts):
        if found := next((file for file in files() if character in coverage(file)), None):
            return sized_font(found, size)
    return sized_font(_caption_fonts()[0], size)
