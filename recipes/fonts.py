"""Cut fonts down to the characters of plates: the recipe's, and those that the package ships.

Needs Debian's packages: fonts-{noto-cjk,noto-core,wqy-zenhei,wqy-microhei,roadgeek,opendin,osifont,
liberation2,roboto-unhinted,urw-base35,thai-tlwg,nanum,unfonts-core,farsiweb,freefarsi,
kacst-one,hosny-amiri,sil-scheherazade,mplus,motoya-l-maruberi,motoya-l-cedar,vlgothic,
ipafont-gothic}.
"""

import argparse
import string
from pathlib import Path

from fontTools import subset

from alpr_tf.core import scripts
from alpr_tf.io.fonts import SHIPPED_FONTS, open_font

SYSTEM = Path("/usr/share/fonts")


def _between(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


LATIN = string.printable + scripts.MARKED_LETTERS
THAI, INDIC = _between(0x0E01, 0x0E59), _between(0x0900, 0x09EF)
ARABIC = (
    _between(0x0621, 0x064A) + _between(0xFBFC, 0xFBFF) + _between(0xFE80, 0xFEF4) + scripts.ARABIC
) + (scripts.ARABIC_DIGITS + scripts.PERSIAN_DIGITS)
CJK = scripts.CHINESE + scripts.KOREAN + scripts.JAPANESE

# Each family becomes a folder, and the renderer draws from each folder equally often.
FAMILIES = {
    "cjk": (LATIN + CJK, "NotoSansCJK-*.ttc wqy-zenhei.ttc wqy-microhei.ttc"),
    "highway": (LATIN, "RG2014[BCDE].ttf RG2014EM.ttf"),
    "drafting": (LATIN, "OSP-DIN.ttf osifont.ttf"),
    "arial": (LATIN, "LiberationSans-*.ttf NimbusSans-Bold.otf NimbusSansNarrow-[BR]*[dr].otf"),
    "roboto": (LATIN, "RobotoCondensed-[BMR]*[dmr].ttf Roboto-Black.ttf Roboto-BoldItalic.ttf"),
    "serif": (LATIN, "LiberationSerif-Bold*.ttf URWGothic-Demi.otf URWBookman-Demi.otf Z003*.otf"),
    "chinese": (scripts.CHINESE, "NotoSansCJK-Bold.ttc wqy-zenhei.ttc wqy-microhei.ttc"),
    "japanese": (scripts.JAPANESE, "MTL[mc]*3m.ttf ipag.ttf VL-Gothic-Regular.ttf"),
    "japanese-round": (scripts.JAPANESE, "MTLmr3m.ttf Mplus[12]-Regular.otf Mplus[12]-Medium.otf"),
    "hiragana": (scripts.HIRAGANA, "NotoSerifCJK-Bold.ttc"),
    "hiragana-brush": (scripts.HIRAGANA, "NotoSerifCJK-*.ttc UnGungseo.ttf UnBatangBold.ttf"),
    "nanum": (scripts.KOREAN, "NanumGothic*.ttf NanumBarunGothic*.ttf NanumSquare*.ttf"),
    "un": (scripts.KOREAN, "UnDotum*.ttf UnGraphic*.ttf UnDinaru.ttf"),
    "thai": (THAI, "Garuda.ttf Loma.ttf Waree.ttf Umpush.ttf Laksaman.ttf NotoLoopedThai-R*.ttf"),
    "thai-bold": (THAI, "Garuda-Bold.ttf Loma-Bold.ttf Waree-Bold.ttf Umpush-Bold.ttf"),
    "thai-book": (THAI, "Laksaman-Bold.ttf Kinnari-Bold.ttf Norasi-Bold.ttf NotoSerifThai-B*.ttf"),
    "naskh": (ARABIC, "NotoNaskhArabic-*.ttf Amiri-Bold.ttf Scheherazade-Bold.ttf"),
    "arabic-sans": (ARABIC, "NotoSansArabic-[BR]*.ttf NotoKufiArabic-Bold.ttf KacstOne*.ttf"),
    "farsi": (ARABIC, "titr.ttf nazli*.ttf homa.ttf"),
    "free-farsi": (ARABIC, "FreeFarsi-Bold.ttf FreeFarsi.ttf nazlib.ttf"),
    "indic": (INDIC, "NotoS*Bengali-*.ttf NotoS*Devanagari-*.ttf"),
}
SHIPPED = {
    "Arabic.ttf": (ARABIC, "NotoNaskhArabic-Bold.ttf"),
    "Marks.ttf": (scripts.MARKED_LETTERS, "NotoSans-Regular.ttf"),
    "Thai.ttf": (THAI, "NotoLoopedThai-Bold.ttf"),
    "CJK.otf": (LATIN + CJK, "NotoSansCJK-Regular.ttc"),
}


def installed(patterns: str) -> list[Path]:
    files = [file for pattern in patterns.split() for file in sorted(SYSTEM.rglob(pattern))]
    if not files:
        raise SystemExit(f"no {patterns} below {SYSTEM}")
    return files


def cut(file: Path, characters: str, target: Path) -> None:
    font = open_font(file)
    options = subset.Options(hinting=False, layout_features=[], name_IDs=["*"])
    cutter = subset.Subsetter(options)
    cutter.populate(text=characters)
    cutter.subset(font)
    target.parent.mkdir(parents=True, exist_ok=True)
    font.save(target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", type=Path, help="the data's fonts folder")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--ship", action="store_true", help="also cut the package's fonts anew")
    args = parser.parse_args()
    for file in sorted(args.fonts.rglob("*.ttf")):
        cut(file, LATIN, args.out / file.parent.name / file.name)
    for family, (characters, patterns) in FAMILIES.items():
        for file in installed(patterns):
            cut(file, characters, args.out / family / f"{file.stem}.ttf")
    if args.ship:
        for name, (characters, pattern) in SHIPPED.items():
            cut(installed(pattern)[0], characters, SHIPPED_FONTS / name)


if __name__ == "__main__":
    main()
