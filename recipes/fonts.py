"""Gather the recipe's fonts into one small folder, a sub-folder for each family.

Needs Debian's packages: fonts-noto-cjk fonts-wqy-zenhei fonts-wqy-microhei fonts-roadgeek
fonts-opendin fonts-osifont fonts-liberation2 fonts-roboto-unhinted fonts-urw-base35.
"""

import argparse
import string
from pathlib import Path

from fontTools import subset

from alpr_tf.core.alphabet import DEFAULT_CHARACTERS
from alpr_tf.io.fonts import open_font

SYSTEM = Path("/usr/share/fonts")
FAMILIES = {
    "cjk": ("NotoSansCJK-*.ttc", "wqy-zenhei.ttc", "wqy-microhei.ttc"),
    "highway": ("RG2014[BCDE].ttf", "RG2014EM.ttf"),
    "drafting": ("OSP-DIN.ttf", "osifont.ttf"),
    "arial": ("LiberationSans-*.ttf", "NimbusSans-Bold.otf", "NimbusSansNarrow-[BR]*[dr].otf"),
    "roboto": ("RobotoCondensed-[BMR]*[dmr].ttf", "Roboto-Black.ttf", "Roboto-BoldItalic.ttf"),
    "serif": (
        "LiberationSerif-Bold*.ttf",
        "URWGothic-Demi.otf",
        "URWBookman-Demi.otf",
        "Z003*.otf",
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", type=Path, help="the data's fonts folder")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    files = [(file.parent.name, file) for file in sorted(args.fonts.rglob("*.ttf"))]
    for family, patterns in FAMILIES.items():
        for pattern in patterns:
            if not (found := sorted(SYSTEM.rglob(pattern))):
                parser.error(f"no {pattern} below {SYSTEM}")
            files += [(family, file) for file in found]
    for family, file in files:
        font = open_font(file)
        cutter = subset.Subsetter(subset.Options(hinting=False, layout_features=[]))
        cutter.populate(text=string.printable + DEFAULT_CHARACTERS)
        cutter.subset(font)
        (args.out / family).mkdir(parents=True, exist_ok=True)
        font.save(args.out / family / f"{file.stem}.ttf")


if __name__ == "__main__":
    main()
