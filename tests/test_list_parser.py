# ruff: noqa: RUF001
import random
from datetime import date
from pathlib import Path

import pytest

from alpr_tf import AlprError
from alpr_tf.watch.parser import parse_list

LISTS = Path(__file__).parent / "fixtures" / "lists"


def texts(content):
    return [entry.text for entry in parse_list(content).entries]


@pytest.mark.parametrize(
    "content",
    [
        "AB123CD\n0012\nXY98Z",
        "\ufeff ab-123 cd \r\n\r\n0012\r\n# gone: KL55MN\r\nxy 98 z  # the van\r\n",
        "Allowed vehicles\nAB123CD\n0012\nXY98Z\n",
        "Staff\n\nAB123CD\n0012\nXY98Z\n",
        "Plates\nplate\nAB123CD\n0012\nplate\nXY98Z\n",
        "List 24;;\n;;\nOwner;Licence Plate;Flat\nA, B;AB123CD;A101\nBo;0012;B202\n;XY98Z;\n",
        "sep=,\nPLATE_TEXT,note\nAB123CD,x\n0012,\nXY98Z",
        "#,Reg No.\n1,AB123CD\n2,0012\n3,XY98Z",
        "Ann\tAB123CD\nBo\t0012\nCy\tXY98Z",
        'Who,Car\n"Lee, Ann",AB123CD\nBo,0012\nCy,XY98Z',
        "WHO,CAR\nANN,AB123CD\nBO,0012\nCY,XY98Z",
        "1) AB123CD\n2) 0012\n3) XY98Z",
        "- AB 123 CD\n- 0012\n• XY98Z",
        'plate,note\nAB123CD,"two\nlines"\n"=""0012""",12" wheels\nXY98Z,Lee, Ann',
        '# Say "hello\nAB123CD\n"#KL55MN",gone\n0012\nXY98Z',
        "name,plate 1,plate 2,old plate\nAnn,AB123CD,0012,KL55MN\nBo,XY98Z,n/a,",
        "Staff ID,plate,alt plate\nEMP001,AB123CD,0012\nEMP002,,\nEMP003,,XY98Z",
        "AB123CD,BMW 320\n0012,Audi A4\nXY98Z,replaces KL55MN",
        "姓名，车牌号\n张三，ＡＢ１２３ＣＤ\n李四，００１２\n王五，XY98Z",
    ],
)
def test_lists_as_people_type_them(content):
    assert texts(content) == ["AB123CD", "0012", "XY98Z"]


@pytest.mark.parametrize(
    ("name", "entries"),
    [
        ("numbered.txt", [("ZX482KT", "", False), ("QW715RB", "", False)]),
        ("one-row-with-note.csv", [("ZX482KT", "BMW 320", False)]),
        ("revoked-in-second-column.csv", [("QW715RB", "Bob", False)]),
        ("second-car.csv", [("QW715RB", "Ann", False), ("ZX482KT", "Ann", False)]),
        ("status-column.csv", [("ZX482KT", "Bob, banned", True)]),
    ],
)
def test_untidy_files(name, entries):
    parsed = parse_list((LISTS / name).read_text())
    assert [(entry.text, entry.note, entry.banned) for entry in parsed.entries] == entries


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("comma-in-name.csv", "2: more cells than the header"),
        ("ditto-mark.txt", "2: a quotation mark"),
        ("note-after-space.txt", "1: 'ZX482KT Ann' is no plate"),
        ("short-row.csv", "3: 'ZX482KT' is not in the plates' column"),
        ("two-in-a-cell.csv", "2: 'QW71, ZX482KT' is no plate"),
    ],
)
def test_unclear_files(name, reason):
    with pytest.raises(AlprError, match=f"{name}:{reason}"):
        parse_list((LISTS / name).read_text(), name)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("AB 123 CD Anna\nXY98Z", "1: 'AB 123 CD Anna' is no plate"),
        ("plate\n1.2E+35", "2: a spreadsheet made"),
        ("plate\n#NAME?", "2: a spreadsheet made"),
        ("AB123CD,A101\nXY98Z,B202", "1: can't tell which column"),
        ("AB123CD, XY98Z", "1: can't tell which column"),
        ('AB123CD, "\nXY98Z, "\nKL55MN, Bo', "1: a quotation mark"),
        ('AB123CD, "Ann\nXY98Z, Bo"', "1: a quotation mark"),
        ("name,plate,note\nLEE, ANN,AB123CD", "2: 'AB123CD' looks like the plate"),
        ("AB123CD,Ann\nKL55MN,Cy\nBO,XY98Z\nQW715RB,Di", "3: 'XY98Z' looks like the plate"),
        ("name,plate,second car\nAnn,AB123CD,XY98Z", "1: can't tell whether the column"),
        ("plate,licence\nAB123CD,D1234567", "1: several columns"),
        ("AB123CD\nplate\nXY98Z", "1: 'AB123CD' stands above the header"),
        ("AB123CD\nBANNED\nXY98Z", "2: 'BANNED' is no plate"),
        ("1 AB 123 CD\n2 XY 98 Z\n3 KL 55 MN", "1: the lines seem numbered"),
        ("plate,status\nAB123CD,pending", "2: can't tell whether 'pending'"),
        ("plate,allowed\nAB123CD,", "2: can't tell whether ''"),
        ("plate,name,status\nAB123CD,Lee, Ann,no", "2: more cells"),
        ("plate,expires\nAB123CD,31 May", "2: can't read the last day"),
    ],
)
def test_ambiguous_lists_name_the_line_and_the_cause(content, reason):
    with pytest.raises(AlprError, match=f"list:{reason}"):
        parse_list(content)


def test_the_worlds_plates_are_plates():
    plates = [
        "AB12 CDE",
        "ab12 cde",
        "B 1234 ABC",
        "MH12AB 1234",
        "DL 10 CAB 1234",
        "京A·D12345",
        "А 123 ВС 777",
        "51F-123.45",
        "M-AB 1234 E",
        "1-ABC-123",
        "尾張小牧 580 む 13-76",
        "서울12가 3456",
        "BB 12 CC GP",
        "ABC 1D23",
        "12-345-67",
        "1 กข 1234 กรุงเทพมหานคร",
        "س د ر ٩٩٩",
        "۱۲ ب ۳۴۵ ایران ۶۷",
        "mü zx 48",
        "7",
        "ELVIS",
        "NA",
        "1E5",
        "GO 4 GOLD",
        "BMW 320",
    ]
    assert [entry.typed for entry in parse_list("\n".join(plates)).entries] == plates


@pytest.mark.parametrize("plate", ["ZX482KT", "ZX 482 KT", "ZX-482-KT", "ZX48 KTA", "ZXK 4821"])
def test_a_note_after_a_space_is_never_part_of_the_plate(plate):
    for note in ("Ann", "ANN", "Jo", "van", "- van", "STOLEN", "(Ann)", "QW715RB", "张三", "Иван"):
        with pytest.raises(AlprError, match=r"list:2: .* is no plate"):
            parse_list(f"AB123CD\n{plate} {note}")


@pytest.mark.parametrize(
    "content",
    [
        "plate,status\nAB123CD,Active\nXY98Z,Blocked",
        "plate;Allowed?\nAB123CD;yes\nXY98Z;no",
        "plate,banned\nAB123CD,\nXY98Z,x",
        "Who,Car,Access\nAnn,AB123CD,TRUE\nBo,XY98Z,FALSE",
        "AB123CD,not banned\nXY98Z,Bo,BANNED since May",
        "AB123CD # blocked the drive\nXY98Z # revoked",
    ],
)
def test_rows_that_ban(content):
    assert [entry.banned for entry in parse_list(content).entries] == [False, True]


def test_last_days():
    days = ("2030-12-31", "31.12.2030", "12/31/2030", "31/12/30", "02/01/2030", "never")
    parsed = parse_list("plate,valid until\n" + "\n".join(f"AB123CD,{day}" for day in days))
    assert [e.until for e in parsed.entries] == [date(2030, 12, 31)] * 4 + [date(2030, 1, 2), None]


def test_remarks_name_what_was_not_taken():
    parsed = parse_list("Our cars\nplate,name\n,Ann\nAB123CD,Bo,XY98Z\n٩٩٩ س د ر,Cy")
    assert [remark.line for remark in parsed.remarks] == [1, 3, 4, 5]
    assert texts("") == texts("plate,note\n") == texts("# none yet") == []


def test_no_edit_drops_a_row_in_silence():
    rng, whole = random.Random(0), "name,plate,note\nAnn,AB123CD,van\nBo,XY987ZZ,\nCy,KL55MN,x\n"
    for _ in range(1500):
        content = whole
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(content))
            mark = rng.choice(['"', ",", ";", " ", "\n", "\0", "-", "", "س", "\u200f"])
            content = content[:at] + mark + content[at + rng.randint(0, 1) :]
        try:
            parsed = parse_list(content)
        except AlprError as error:
            assert str(error).startswith("list:")
            continue
        told = {item.line for item in (*parsed.entries, *parsed.remarks)}
        for number, line in enumerate(content.split("\n"), 1):
            if any(f",{plate}," in line for plate in ("AB123CD", "XY987ZZ", "KL55MN")):
                assert number in told, content
