"""The table of the world's plate layouts. `layout.py` and `texts.py` explain its entries.

Rendered plates are all that the reader sees of most countries. It also checks a text in a script
other than Latin against the patterns here.
"""

from alpr_tf.core.scripts import (
    ARABIC_DIGITS,
    BENGALI_DIGITS,
    DEVANAGARI_DIGITS,
    PERSIAN_DIGITS,
    names,
)
from alpr_tf.synth.colours import BLACK, BLUE, GREEN, GREY, MINT, ORANGE, RED, SKY, WHITE, YELLOW
from alpr_tf.synth.layout import Field, Layout, Mark

_LIGHT, _DARK = ((WHITE, BLACK),), ((BLACK, WHITE),)
_PLAIN = _LIGHT * 5 + ((YELLOW, BLACK), (YELLOW, BLACK), (BLACK, WHITE), (WHITE, RED))
_MIXED = _LIGHT * 5 + ((YELLOW, BLACK), (RED, WHITE))
_CHINESE = ((BLUE, WHITE),) * 3 + ((YELLOW, BLACK), (MINT, BLACK), (WHITE, BLACK))
_JAPANESE = ((WHITE, GREEN),) * 4 + ((GREEN, WHITE), *((YELLOW, BLACK),) * 2, (BLACK, YELLOW))
_THAI = (*_MIXED, (WHITE, GREEN), (WHITE, BLUE), (RED, BLACK))
_EGYPTIAN_BANDS = (SKY, SKY, SKY, BLUE, BLUE, BLACK, ORANGE, RED, GREY, YELLOW)
_ANY = (RED, BLUE, GREEN, YELLOW, GREY)

ARAB_STATES = names("السعودية دبي الكويت قطر العراق الأردن لبنان عمان البحرين")
THAI_PROVINCES = ("กรุงเทพมหานคร",) * 5 + names("""
    เชียงใหม่ ชลบุรี ขอนแก่น นครราชสีมา ภูเก็ต สงขลา ระยอง นนทบุรี อุบลราชธานี เชียงราย นครปฐม ราชบุรี
    พิษณุโลก สุราษฎร์ธานี ลำปาง น่าน
""")

LAYOUTS = (
    # Latin letters and digits that fill the plate.
    Layout("europe", 11, (4.0, 5.0), _PLAIN,
        "LL-DDD-LL|LL*DDDLL|LL DDDLL|LLDD LLL|LLDD LLL|DDDD LLL|LL DDDDD|DLD*DDDD|DLL*DDDD|LLL DDD|"
        "LLL-DDD|D-LLL-DDD|DD-LLL-D|DD-LL-LL|LL-DD-DD|L-DDD-LL|LL DD LLL|L DDD LLL|LL*DDDD-LL|"
        "LL DDDD LL|LLL DDDDL|LLL*AAAAA|DD L DDDD|DD LLL DD|DDD-L-DDDDD|DD-LL-DDDD|LDDD LLL|"
        "LLL-DDD#|LL*DDD DDD|DDDD LL DD|LL-DDDD|L*DDDDD L|DDDD LL-D|sDDDss DD|sDDDss DDD|"
        "DD-DDD-DD|L#DDDDD|LL DDD LL|LL L DDD", band=0.75, footer=0.08),
    Layout("germany", 5, (4.0, 4.8), _LIGHT,
        "L*LL DDDD|LL*LL DDD|LLL*L DDD|LLL*LL DD|LL*L DDDD|L*LL DDDL|LL*LL D|L LL DDD|LL L DDD|"
        "LL LL DD", (0.62, 0.72), band=0.9, stroke_share=0.1, font="Nummern"),
    Layout("umlauts", 3, (4.0, 4.8), _LIGHT,
        "LU*LL DDD?|LU*L DDDD|LUL*LL DD|LUL*L DDD|LLU*L DDD|ULL*L DD|LU*LL DDDD|LLU-DDD|LWL DDD|"
        "LU LL DDD?|LUL L DDD", (0.55, 0.72), band=0.9, stroke_share=0.15, font="Nummern"),
    Layout("balkans", 1.5, (4.0, 4.8), _LIGHT,
        "CL*DDD-LL|LC*DDD-LL|CL*DDDD-LL|LC*DDDD-L|LL*DDD-CL|LL*DDD-LC", (0.6, 0.72), band=0.7),
    Layout("turkey", 1, (4.3, 4.9), _LIGHT, "DD L DDDD|DD LL DDDD?|DD LLL DDD?|DD_LL_DDD",
        band=0.9),
    Layout("ukraine", 1, (4.3, 4.9), _PLAIN, "YY DDDD YY|LL DDDD LL", band=0.95),
    Layout("north-america", 14, (1.9, 2.15), (),
        "DLLLDDD|LLL-DDDD|LLL*DDDD|LLL DDD|DDD LLL|LLL*DDD|DDD*LLL|LLD*LDL|LLD LDL|LDD*LLL|"
        "LDD DDDD|DLL DDD|DLDDDDD|DLL*LDD|DDDDDD|DDD-DDD|LLLL*DDD|LLLDDDD|AAA*AAA|AAA AAAA|AAAAAAA|"
        "V|V|LLL LLLL|AAAAA|DLLDDDD|LL-DDDDD|*AAAAA|LLL#DDD|DDD#LLL|LLL-DD-DD|LLL-DDD-L|DDD DDDD",
        (0.38, 0.55), header=0.95, footer=0.75, artwork=0.6, stroke_share=0.6),
    Layout("north-america-special", 8, (1.9, 2.15), (),
        "SDDDD|SDDDDD|SDD-DDD|S DDD|S DDDD|SAAAAA|SAAAA|DDDDS|DDDDDS|AAAAA S|DDDSDD|DDSDDDD|"
        "S DDD S|#SDDDD|#SAAA|#SAAAA|#DDDDS|#AAAAS|SDDDD#|SDD#DD|S#DDDD|#AAAAA|#AAAAAA|#DDDLL|"
        "AAAAA#|#AAAA#|!DDDDD|!AAAAAA|DD-DDD!|!DDDDD!|#SDDD!|!DDDDS|sDDDDD|DDDDDs",
        (0.36, 0.55), header=0.95, footer=0.75, artwork=0.4, stroke_share=0.5),
    Layout("words", 3, (1.9, 2.15), _PLAIN, "V|V|LLLLLL|LLLLLLL", (0.38, 0.6), header=1, footer=0.5,
        artwork=0.3, stroke_share=0.3),
    Layout("short", 1.5, (1.9, 4.8), _PLAIN, "D|D|A|DD|AA|L D|LLL|V", (0.45, 0.72),
        band=0.5, header=0.4, footer=0.3, stroke_share=0.3),
    Layout("brazil", 6, (2.7, 3.3),
        ((GREY, BLACK), (GREY, BLACK), (WHITE, BLACK), (RED, WHITE), (WHITE, RED)),
        "LLL-DDDD|LLL.DDDD|LLL.DDDD|LLL DDDD", (0.45, 0.58), header=0.95, stroke_share=0.8),
    Layout("latin-america", 5, (2.0, 3.2), _PLAIN,
        "LLLDLDD|LL DDD LL|LL.LL*DD|LL*DD.DD|LLL*DDD|LLL DDDD|LAL-DDD|LLL_DDD|DDDD LLL",
        (0.48, 0.66), header=0.55, footer=0.5, stroke_share=0.3, font="Nummern"),
    Layout("malaysia", 3, (3.0, 5.0), _DARK,
        "LLL DDDD|LLL DDDD|LLLDDDD|LL DDDD|LL DDDD L|LLL DDD|LLL DDDD L|LLL DD",
        (0.5, 0.75), footer=0.15, stroke_share=0.2),
    Layout("asia", 6, (2.3, 4.8), _PLAIN,
        "LL DD LL DDDD|LLDDLLDDDD|LL DD L DDDD|LL-DD-LL-DDDD|LLDL LL DDDD|DDL-DDD.DD|DDL-DDDD|"
        "LLL-DDDD|DDDD-LL|LLL DDDD|LL.DD.LL|DLL.DLL|DLLL.DDD|DDD-DD-DDD|LL-DDD|DL-DDDD|S LLL-DDDD",
        (0.5, 0.72), band=0.2, footer=0.25, stroke_share=0.3),
    Layout("africa", 2, (3.0, 4.9), _PLAIN,
        "LLL DDDL|LL DD LL*LL|LLL DDD*LL|LL DDD-DDD|LLL-DDDLL|LL DDDD-DD|L DDD LLL|DDDDD DDD DD|"
        "DDDDDD DDD DD|DDDDD_DDD_DD", (0.5, 0.75), band=0.1, header=0.2, stroke_share=0.3),
    Layout("any", 9, (2.0, 5.2), text_height=(0.45, 0.8), band=0.2, header=0.25, footer=0.25,
        artwork=0.15),
    Layout("vietnam", 10, (1.15, 1.6), (*_LIGHT * 5, (YELLOW, BLACK), (BLUE, WHITE)),
        "DD-LD/DDD.DD|DD-LD/DDD.DD|DD-LD/DDDD|DD-LL/DDD.DD|DDL/DDD.DD", (0.35, 0.43), rows=2,
        stroke_share=0.55),
    Layout("two-row", 8, (1.1, 2.2), _PLAIN + _DARK * 2,
        "LLL/DDDD|LLL/DDDD|LLL/DLDD|LLDD/LLL|LL DD/LL DDDD|LLDD L/LDDDD|LLDDLL/DDDD|LL/DDDDD|"
        "DDDD/LLL|LL-DDD/LL|LLL/DDD|LL/DDDD L|LLL/LL DD|DDD/LLL|DDDD/LL DD|LL*/DDDLL|DD LL/DDD",
        (0.28, 0.42), rows=2, band=0.15, header=0.2, footer=0.1, stroke_share=0.35),
    Layout("any-two-row", 6, (1.0, 2.3), text_height=(0.28, 0.43), rows=2, band=0.1, header=0.1,
        footer=0.1),

    # Latin letters and digits in fixed places.
    Layout("indonesia", 7, (2.4, 3.5), _MIXED + _DARK * 5, fields=(
        Field("LL?_NDDD_LL?L?|LL_NDDD_LL|L_ND?D?D?_LL|LL? NDDD LL?L?",
            (0.04, 0.12, 0.96, 0.64), 0.105),
        Field("0N.2D|1D.2D", (0.3, 0.73, 0.92, 0.91), 0.06, read=False),
    ), marks=(
        Mark("line", (0, 0.68, 1, 0.68), chance=0.25),
        Mark("bolt", (0.25, 0.42, 0.28, 0.5), chance=0.2),
        Mark("bolt", (0.72, 0.42, 0.75, 0.5), chance=0.2),
    )),
    Layout("russia", 2.5, (4.3, 4.9), _MIXED, fields=(
        Field("Y", (0.04, 0.3, 0.16, 0.86)), Field("DDD", (0.165, 0.16, 0.5, 0.86)),
        Field("YY", (0.505, 0.3, 0.73, 0.86)), Field("DD|DD|NDD", (0.77, 0.12, 0.98, 0.62), 0.085),
    ), marks=(
        Mark("line", (0.75, 0, 0.75, 1)), Mark("word", (0.77, 0.72, 0.87, 0.89), ("RUS",)),
        Mark("patch", (0.89, 0.72, 0.96, 0.88), colours=_ANY),
    )),
    Layout("kazakhstan", 1, (4.3, 4.9), _MIXED, fields=(
        Field("DDD LLL?|DDDLLL", (0.14, 0.16, 0.78, 0.85), 0.105),
        Field("DD", (0.81, 0.16, 0.98, 0.85)),
    ), marks=(
        Mark("patch", (0.03, 0.15, 0.12, 0.45), colours=(SKY,)),
        Mark("word", (0.03, 0.55, 0.12, 0.85), ("KZ",)), Mark("line", (0.795, 0, 0.795, 1)),
    )),
    Layout("uzbekistan", 2, (4.3, 4.9), _MIXED, fields=(
        Field("DD", (0.03, 0.25, 0.17, 0.8)),
        Field("L DDD LL|L DDD LL|DDD LLL|L DDDDDD", (0.21, 0.16, 0.885, 0.85)),
    ), marks=(
        Mark("line", (0.19, 0, 0.19, 1)), Mark("patch", (0.9, 0.22, 0.97, 0.46), colours=_ANY),
        Mark("word", (0.9, 0.56, 0.97, 0.8), ("UZ",)),
    )),
    Layout("tunisia", 1.2, (4.0, 5.0), _DARK, fields=(
        Field("NDD?", (0.03, 0.18, 0.31, 0.82), 0.09),
        Field("NDD?D?", (0.59, 0.18, 0.97, 0.82), 0.09),
    ), marks=(Mark("word", (0.33, 0.2, 0.57, 0.8), ("تونس",)),)),
    Layout("gulf", 1.2, (3.8, 5.0), _PLAIN, fields=(
        Field("L|LL|N|ND", (0.04, 0.22, 0.24, 0.8), 0.09),
        Field("NDD?D?D|NDDDDD", (0.5, 0.18, 0.97, 0.82), 0.09),
    ), marks=(
        Mark("word", (0.26, 0.15, 0.48, 0.55), ARAB_STATES), Mark("word", (0.27, 0.62, 0.47, 0.84)),
    )),
    Layout("gulf-short", 0.8, (1.9, 2.3), _PLAIN, fields=(
        Field("L_NDDDD?|ND-DDDDD|NDDDDD?", (0.05, 0.42, 0.95, 0.9), 0.15),
    ), marks=(
        Mark("word", (0.55, 0.07, 0.92, 0.33), ARAB_STATES), Mark("word", (0.08, 0.12, 0.45, 0.3)),
    )),
    # The Arabic row repeats the Latin one, which is the one that is read.
    Layout("saudi-arabia", 2, (1.8, 2.3), _LIGHT, fields=(
        Field("DDDD|NDDD|ND?D?|N", (0.03, 0.1, 0.51, 0.44), 0.115, ARABIC_DIGITS, read=False),
        Field("EEE", (0.55, 0.1, 0.86, 0.44), read=False),
        Field("DDDD|NDDD|ND?D?|N", (0.03, 0.57, 0.51, 0.91), 0.115),
        Field("ZZZ", (0.55, 0.57, 0.86, 0.91)),
    ), marks=(
        Mark("patch", (0.88, 0, 1, 1), colours=(YELLOW, BLUE, GREY), chance=0.4),
        Mark("emblem", (0.89, 0.03, 0.99, 0.35)), Mark("column", (0.915, 0.38, 0.965, 0.8)),
        Mark("line", (0.53, 0, 0.53, 1)),
        Mark("line", (0.88, 0, 0.88, 1)),
        Mark("line", (0, 0.5, 0.88, 0.5)),
    )),
    Layout("saudi-arabia-long", 1, (4.2, 4.9), _LIGHT, fields=(
        Field("DDDD|NDDD|ND?D?|N", (0.03, 0.1, 0.46, 0.44), 0.1, ARABIC_DIGITS, read=False),
        Field("EEE", (0.58, 0.1, 0.97, 0.44), 0.11, read=False),
        Field("DDDD|NDDD|ND?D?|N", (0.03, 0.57, 0.46, 0.91), 0.1),
        Field("ZZZ", (0.58, 0.57, 0.97, 0.91), 0.11),
    ), marks=(
        Mark("emblem", (0.49, 0.03, 0.55, 0.4)), Mark("column", (0.505, 0.42, 0.535, 0.85)),
        Mark("line", (0.48, 0, 0.48, 1)), Mark("line", (0.56, 0, 0.56, 1)),
        Mark("line", (0, 0.5, 0.48, 0.5), chance=0.7),
        Mark("line", (0.56, 0.5, 1, 0.5), chance=0.7),
    )),
    Layout("saudi-arabia-side", 0.7, (4.2, 4.9), _LIGHT, fields=(
        Field("DDDD|ND?D?|N", (0.04, 0.1, 0.48, 0.44), 0.1, ARABIC_DIGITS, read=False),
        Field("EEE", (0.54, 0.1, 0.86, 0.44), read=False),
        Field("DDDD|ND?D?|N", (0.04, 0.57, 0.48, 0.91), 0.1),
        Field("ZZZ", (0.54, 0.57, 0.86, 0.91)),
    ), marks=(
        Mark("emblem", (0.9, 0.03, 0.98, 0.4)), Mark("column", (0.925, 0.42, 0.955, 0.85)),
        Mark("line", (0.89, 0, 0.89, 1)), Mark("line", (0, 0.5, 0.89, 0.5), chance=0.7),
    )),

    # Other scripts.
    Layout("china", 17, (3.0, 3.5), _CHINESE,
        "PL.AAAAA|PL.AADDD|PL.LDDDD|PL.DDDDD|PL*LDDDDD|PL*LADDDD|PL.DDDDDL|PL.AAAAA|PL.DDAAA|"
        "PL.AAAAA|PL AAAAA|PL*AAAAAA|PL.AAAAX", (0.6, 0.72), stroke_share=0.65),
    Layout("china-two-row", 1, (1.6, 2.0), _CHINESE, "P.L/AAAAA|P.L/DDDDD|P.L/DDDDX", (0.33, 0.42),
        rows=2),
    Layout("egypt", 10, (1.7, 2.3), _LIGHT, fields=(
        Field("NNNN|NNN|NNNN|NN?N?N?", (0.03, 0.43, 0.48, 0.89), 0.12, ARABIC_DIGITS),
        Field("EEE|EEE?|EE?E?", (0.53, 0.45, 0.97, 0.89), 0.145),
    ), marks=(
        Mark("patch", (0, 0, 1, 0.34), colours=_EGYPTIAN_BANDS),
        Mark("line", (0.505, 0.34, 0.505, 1)),
        Mark("word", (0.07, 0.08, 0.42, 0.27), ("EGYPT",)),
        Mark("word", (0.6, 0.06, 0.92, 0.29), ("مصر",)),
    )),
    Layout("egypt-2008", 2.5, (1.7, 2.3), _LIGHT, fields=(
        Field("NNNN?", (0.03, 0.39, 0.48, 0.76), 0.12, ARABIC_DIGITS),
        Field("EEE?", (0.53, 0.41, 0.97, 0.76), 0.145),
        Field("N_N_N_N", (0.08, 0.81, 0.44, 0.94), read=False),
        Field("L_L_L", (0.6, 0.81, 0.9, 0.94), read=False),
    ), marks=(
        Mark("patch", (0, 0, 1, 0.32), colours=_EGYPTIAN_BANDS),
        Mark("line", (0.505, 0.32, 0.505, 1)),
        Mark("word", (0.07, 0.08, 0.42, 0.26), ("EGYPT",)),
        Mark("word", (0.6, 0.06, 0.92, 0.27), ("مصر",)),
    )),
    Layout("egypt-motorcycle", 1.5, (1.1, 1.7), _LIGHT, fields=(
        Field("EEE?", (0.1, 0.29, 0.9, 0.57), 0.24),
        Field("NNNN?", (0.1, 0.66, 0.9, 0.93), 0.18, ARABIC_DIGITS, row=1),
    ), marks=(
        Mark("patch", (0, 0, 1, 0.23), colours=_EGYPTIAN_BANDS),
        Mark("line", (0, 0.61, 1, 0.61), chance=0.6),
        Mark("word", (0.07, 0.05, 0.42, 0.19), ("EGYPT",)),
        Mark("word", (0.6, 0.04, 0.92, 0.2), ("مصر",)),
    )),
    Layout("iran", 8, (4.2, 5.0), _MIXED, fields=(
        Field("NN", (0.12, 0.17, 0.3, 0.85), digits=PERSIAN_DIGITS),
        Field("F", (0.31, 0.21, 0.48, 0.87)),
        Field("NNN", (0.49, 0.17, 0.77, 0.85), digits=PERSIAN_DIGITS),
        Field("ND", (0.81, 0.34, 0.97, 0.9), digits=PERSIAN_DIGITS),
    ), marks=(
        Mark("band", (0, 0, 0.09, 1)), Mark("line", (0.79, 0, 0.79, 1)),
        Mark("word", (0.82, 0.08, 0.96, 0.27), ("ایران",)),
    )),
    Layout("morocco", 2, (4.0, 5.0), _LIGHT, fields=(
        Field("NDDDD|ND?D?D?D?", (0.04, 0.17, 0.54, 0.83), 0.1),
        Field("M", (0.59, 0.17, 0.73, 0.83)),
        Field("N|ND", (0.78, 0.17, 0.97, 0.83), 0.095),
    ), marks=(Mark("line", (0.565, 0.12, 0.565, 0.88)), Mark("line", (0.755, 0.12, 0.755, 0.88)))),
    Layout("korea", 8, (4.4, 4.9), (*_LIGHT * 4, (YELLOW, BLACK), (SKY, BLACK)), fields=(
        Field("DDK DDDD|DDK DDDD|NDDK DDDD", (0.06, 0.16, 0.94, 0.84)),
    ), marks=(
        Mark("bolt", (0.02, 0.44, 0.05, 0.56), chance=0.7),
        Mark("bolt", (0.95, 0.44, 0.98, 0.56), chance=0.7),
    )),
    Layout("korea-2020", 1.5, (4.4, 4.9), _LIGHT, fields=(
        Field("NDDK DDDD|NDDK.DDDD", (0.13, 0.16, 0.96, 0.84)),
    ), marks=(Mark("band", (0, 0, 0.11, 1)),)),
    Layout("korea-short", 4, (2.0, 2.3), _LIGHT, fields=(
        Field("DDKDDDD|DDKDDDD|NDDKDDDD", (0.04, 0.29, 0.96, 0.86)),
    )),
    Layout("korea-business", 1, (4.4, 4.9), ((YELLOW, BLACK),), fields=(
        Field("R", (0.05, 0.15, 0.16, 0.85)), Field("DDQDDDD", (0.17, 0.16, 0.95, 0.84)),
    )),
    Layout("korea-two-row", 4, (1.9, 2.1), ((GREEN, WHITE),), fields=(
        Field("DDK", (0.27, 0.07, 0.74, 0.35)), Field("DDDD", (0.05, 0.42, 0.95, 0.92), row=1),
    ), marks=(Mark("bolt", (0.17, 0.15, 0.23, 0.27)), Mark("bolt", (0.77, 0.15, 0.83, 0.27)))),
    Layout("korea-region", 2, (1.9, 2.1), ((GREEN, WHITE), (YELLOW, BLUE)), fields=(
        Field("R DD|R DD?", (0.24, 0.07, 0.77, 0.34), 0.115),
        Field("Q", (0.04, 0.42, 0.24, 0.86), row=1),
        Field("DDDD", (0.26, 0.4, 0.96, 0.92), row=1),
    )),
    Layout("thailand", 9, (2.1, 2.4), _THAI, artwork=0.2, fields=(
        Field("NTT NDDD|TT NDDD|N?TT ND?D?D?|TT?_ND?D?D?", (0.04, 0.12, 0.96, 0.59), 0.13),
    ), marks=(Mark("word", (0.1, 0.67, 0.9, 0.92), THAI_PROVINCES),)),
    Layout("thailand-motorcycle", 1.5, (1.15, 1.4), _MIXED, fields=(
        Field("NTT|TTT?", (0.15, 0.08, 0.85, 0.36), 0.15),
        Field("ND?D?D?", (0.15, 0.62, 0.85, 0.92), 0.15, row=1),
    ), marks=(Mark("word", (0.1, 0.4, 0.9, 0.58), THAI_PROVINCES),)),
    Layout("japan", 13, (1.9, 2.1), _JAPANESE, stroke_share=0.6, fields=(
        Field("J3DG|J5DG|J30G|JNGG|JDDG|JND", (0.22, 0.09, 0.79, 0.34), 0.088),
        Field("H", (0.05, 0.55, 0.19, 0.8), row=1),
        Field("ND-DD|ND-DD|ND-DD|·N DD|·· ND|·· ·N", (0.22, 0.43, 0.96, 0.91), row=1),
    ), marks=(Mark("bolt", (0.155, 0.13, 0.195, 0.21)), Mark("bolt", (0.805, 0.13, 0.845, 0.21)))),

    # Scripts that the reader lacks. It learns to find these plates, and never to be sure of them.
    Layout("bangladesh", 0.8, (1.6, 2.1), (*_LIGHT, (GREEN, BLACK), *_DARK), fields=(
        Field("DD-DDDD", (0.07, 0.54, 0.93, 0.88), digits=BENGALI_DIGITS, read=False),
    ), marks=(
        Mark("word", (0.08, 0.12, 0.37, 0.44), names("ঢাকা চট্ট খুলনা সিলেট")),
        Mark("word", (0.4, 0.12, 0.72, 0.44), ("মেট্রো",)),
        Mark("word", (0.78, 0.12, 0.93, 0.44), names("গ ঘ চ খ ক ল হ ট ন")),
    )),
    Layout("nepal", 0.4, (1.6, 2.4), ((RED, WHITE), *_DARK), fields=(
        Field("ND?", (0.38, 0.12, 0.62, 0.44), 0.12, DEVANAGARI_DIGITS, read=False),
        Field("DDDD", (0.12, 0.54, 0.88, 0.88), digits=DEVANAGARI_DIGITS, read=False),
    ), marks=(
        Mark("word", (0.12, 0.12, 0.35, 0.44), names("बा ना लु को ग")),
        Mark("word", (0.65, 0.12, 0.88, 0.44), names("च प ख ज क")),
    )),
)  # fmt: skip
