# ruff: noqa: RUF001
import random
import unicodedata
from datetime import date

import pytest

from alpr_tf import Plate
from alpr_tf.core.alphabet import edit_distance, fold
from alpr_tf.core.normalise import for_display
from alpr_tf.watch.entries import Entry
from alpr_tf.watch.matcher import Match, PlateList, best_match

SEEN, DAL, REH, YEH, ALEF, BEH, HEH, KAF = "سدر" + "یابهک"
CAR = f"987 {REH}{DAL}{SEEN}"
MIRRORED_CAR = f"987 {SEEN}{DAL}{REH}"
IRANIAN = f"12 {BEH} 345 67"


def reading(formatted, confidence=0.99, **flags):
    return Plate(formatted.replace(" ", ""), confidence, (), (), formatted=formatted, **flags)


def listed(*plates, name="", ban=False):
    return PlateList([Entry(plate, plate) for plate in plates], name, ban)


def kind(read, *plates):
    match = best_match(reading(read), [listed(*plates)])
    return match and match.match


@pytest.mark.parametrize(
    ("plate", "match"),
    [
        (reading("AB103CD"), "exact"),
        (reading("ABIO3CD"), "exact"),
        (reading("AB103CD", 0.8), "near"),
        (reading("AB103CD", hinted=True), "near"),
        (reading("AB103CD", partial=True), "near"),
        (reading("AB108CD"), "near"),
        (reading("AB103C"), "near"),
        (reading("BA103CD"), None),
    ],
)
def test_only_a_sure_whole_and_unchanged_reading_is_exact(plate, match):
    found = best_match(plate, [PlateList([Entry("ab-103 cd", "Ann")], "staff")])
    assert found == (match and Match("AB103CD", match, "Ann", ("staff",)))


def test_plates_that_differ_only_by_o_and_0_are_near():
    assert kind("AB103CD", "AB103CD", "AB1O3CD") == "near"
    assert best_match(reading("AB103CD"), [listed("AB103CD"), listed("ABI03CD")]).match == "near"
    assert kind("AB103CD", "AB103CD", "AB108CD") == "exact"


def test_the_index_finds_what_a_search_finds():
    rng = random.Random(0)
    texts = ["".join(rng.choices("AO0I1", k=rng.randint(4, 7))) for _ in range(300)]
    for text in texts:
        near = any(edit_distance(fold(text), fold(other)) <= 1 for other in texts[:20])
        assert bool(kind(text, *texts[:20])) == near


def test_all_rows_and_lists_of_a_plate_are_told():
    first = PlateList([Entry("AB123CD", "Ann"), Entry("AB 123 CD", "van")], "a")
    lists = [first, listed("XY98Z", name="b"), PlateList([Entry("AB123CD", "Ann")], "c")]
    assert best_match(reading("AB123CD"), lists) == Match(
        "AB123CD", "exact", "Ann; van", ("a", "c")
    )


@pytest.mark.parametrize(
    ("banned", "plate", "match"),
    [
        ("AB103CD", reading("AB103CD"), "banned"),
        ("AB103CD", reading("AB103CD", 0.5), "near"),
        ("AB1O3CD", reading("AB103CD"), "near"),
        ("AB108CD", reading("AB103CD"), "near"),
        ("A-B 103 CD", reading("AB 103 CD"), "near"),
    ],
)
def test_a_ban_wins_even_when_near(banned, plate, match):
    found = best_match(plate, [listed("AB103CD"), listed(banned, name="bans", ban=True)])
    assert (found.match, found.ban, found.lists[0]) == (match, True, "bans")


def test_an_entry_past_its_last_day_is_near():
    for day, match in ((date(2001, 1, 1), "near"), (date.max, "exact")):
        plates = PlateList([Entry("AB123CD", until=day)])
        assert best_match(reading("AB123CD"), [plates]).match == match


@pytest.mark.parametrize(
    ("read", "plates", "match"),
    [
        ("ZX T 482", ["Z-XT 482"], "near"),
        ("ZX T 482", ["ZX-T 482"], "exact"),
        ("ZX T 482", ["ZXT482"], "exact"),
        ("ZX T482", ["ZX T 482"], "exact"),
        ("ZXT482", ["Z-XT 482"], "exact"),
        ("ZXT 482", ["ZXT 48-2"], "near"),
        ("ZXT482", ["Z-XT 482", "ZX-T 482"], "near"),
        ("MÜ ZX 48", ["MU ZX 48"], "near"),
        ("MÜ ZX 48", ["MUE ZX 48"], "near"),
        ("MÜ ZX 48", ["MU ZX 48", "MÜ ZX 48"], "exact"),
    ],
)
def test_groups_and_umlauts(read, plates, match):
    assert kind(read, *plates) == match


def test_two_plates_of_one_text_keep_their_own_notes():
    found = best_match(reading("ZX T 482"), [listed("Z-XT 482", "ZX-T 482")])
    assert (found.match, found.note) == ("exact", "ZX-T 482")


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("mu\u0308-zx 48", "MÜ ZX 48"),
        ("ＡＢ\u3000１２３", "AB 123"),
        (unicodedata.normalize("NFD", "12가 3456"), "12가 3456"),
        ("袖ヶ浦５８０ む １３ー７６", "袖ケ浦 580 む 13 76"),
        ("๑กข ๑๒๓๔ กรุงเทพมหานคร", "1กข 1234"),
        ("а123вс 77", "A123BC 77"),
        ("أ ي ى ١٢٣", f"123 {YEH}{YEH}{ALEF}"),
        ("\u200fهـ د ١٢٣٤\u200f", f"1234 {DAL}{HEH}"),
        ("\ufeb1 \ufea9 \ufead ٩٨٧", CAR),
        ("س د ر ٩٨٧", f"{REH}{DAL}{SEEN} 987"),
        ("۱۲ ك ۳۴۵ ۶۷", f"12 {KAF} 345 67"),
        ("۱۲ الف ۳۴۵ - ۶۷", f"12 {ALEF} 345 67"),
        ("۱۲ب۳۴۵۶۷", IRANIAN),
        ("۱۲ب۳۴۵ايران۶۷", IRANIAN),
        ("ایران ۶۷ - ۱۲ ب ۳۴۵", IRANIAN),
        ("۶۷ ایران ۳۴۵ ب ۱۲", IRANIAN),
        ("۳۴۵ ب ۱۲ ایران ۶۷", IRANIAN),
        (f"67-345{BEH}12", IRANIAN),
        ("4567 تونس 123", "123 4567"),
    ],
)
def test_plates_as_their_owners_type_them(typed, read):
    assert kind(read, typed) == kind(read.replace(" ", ""), typed) == "exact"


@pytest.mark.parametrize(
    ("typed", "match"),
    [
        ("س د ر ٩٨٧", "exact"),
        ("سدر٩٨٧", "exact"),
        (f"{SEEN} {DAL} {REH} 987", "exact"),
        (f"{SEEN}{DAL}{REH} 987", "exact"),
        (CAR, "exact"),
        (for_display(CAR), "exact"),
        ("٩٨٧ س د ر", "near"),
        ("س د ر ٩ ٨ ٧", "near"),
        (f"{SEEN}{DAL}{REH}987", "near"),
    ],
)
def test_the_car_with_its_letters_in_reverse_is_never_exact(typed, match):
    assert (kind(CAR, typed), kind(MIRRORED_CAR, typed)) == (match, "near")


def test_both_mirrored_cars_may_be_listed():
    plates = listed("س د ر ٩٨٧", "ر د س ٩٨٧")
    found = [best_match(reading(car), [plates]) for car in (CAR, MIRRORED_CAR)]
    assert [(m.match, m.note) for m in found] == [("exact", "س د ر ٩٨٧"), ("exact", "ر د س ٩٨٧")]


def test_a_saudi_plate_typed_in_arabic_is_near():
    assert kind("7121 JRA", "ا ر ح ٧١٢١") == "near"


def test_our_own_output_matches_itself():
    rng = random.Random(0)
    scripts = ("0123456789", "0123456789", "ABOÜ", "سدریابه", "가나", "กขค", "横浜む", "АВЖ")
    for _ in range(500):
        groups = [rng.choices(rng.choice(scripts), k=rng.randint(1, 3)) for _ in range(4)]
        formatted = " ".join(map("".join, groups[: rng.randint(1, 4)]))
        for copy in (formatted, formatted.replace(" ", ""), for_display(formatted)):
            assert kind(formatted, copy) == "exact", ascii(copy)
