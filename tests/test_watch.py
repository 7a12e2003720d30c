import csv
import io
import json
import os
import runpy
import sys
import time
from pathlib import Path

import pytest

import alpr_tf
from alpr_tf import AlprError, Plate, Result, WatchList
from alpr_tf.cli.formats import PhotoPrinter
from alpr_tf.cli.terminal import pad
from alpr_tf.watch import files

pytestmark = pytest.mark.usefixtures("in_tmp")


def listed(content, name="list", age=60):
    """A list that was last written `age` seconds ago."""
    Path(name).write_bytes(content.encode())
    os.utime(name, (time.time() - age,) * 2)
    return name


def reading(formatted, confidence=0.99):
    return Plate(formatted.replace(" ", ""), confidence, (0, 0, 9, 9), (), formatted=formatted)


def kind(watch, text):
    match = watch.match(reading(text))
    return match and match.match


def test_reloading(caplog):
    watch = WatchList(listed("AB123CD"))
    listed("XY987KM\n")
    assert (kind(watch, "AB123CD"), kind(watch, "XY987KM")) == (None, "exact")
    Path("list").unlink()
    assert kind(watch, "XY987KM") == "near" and "no such file" in caplog.text
    listed("XY987KM")
    assert kind(watch, "XY987KM") == "exact"
    listed("")
    assert kind(watch, "XY987KM") is None and "list: the list is empty" in caplog.text


def test_a_list_that_is_being_written_is_not_used():
    watch = WatchList(listed("AB123CD\n"), settle=30)
    listed("AB123CD\n", age=0)
    assert kind(watch, "AB123CD") == "exact"
    listed("AB123CD\nZX482", age=0)
    assert (kind(watch, "AB123CD"), kind(watch, "ZX482")) == ("near", None)
    listed("AB123CD\nZX482KT\n")
    assert (kind(watch, "AB123CD"), kind(watch, "ZX482KT")) == ("exact", "exact")


def test_the_start_waits_for_the_writer(monkeypatch):
    monkeypatch.setattr(files.time, "sleep", lambda wait: wait and listed("ZX482KT"))
    watch = WatchList(listed("ZX482", age=0), settle=30)
    assert (kind(watch, "ZX482"), kind(watch, "ZX482KT")) == (None, "exact")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda: Path("bans").unlink(),
        lambda: listed("AB123CD Ann", "bans"),
        lambda: listed("", "bans"),
        lambda: listed("XY98Z\nAB1", "bans", age=0),
    ],
)
def test_nothing_is_exact_without_the_bans(spoil):
    watch = WatchList(listed("AB123CD"), ban=listed("XY98Z", "bans"), settle=30)
    assert kind(watch, "AB123CD") == "exact"
    spoil()
    assert kind(watch, "AB123CD") == "near"
    listed("# none\n", "bans")
    assert kind(watch, "AB123CD") == "exact"


def test_a_list_that_cant_be_read_stops_the_start():
    with pytest.raises(AlprError, match="bans: no such file"):
        WatchList(listed("AB123CD"), ban="bans")
    Path("list").write_bytes("AB123CD".encode("utf-16"))
    with pytest.raises(AlprError, match="not UTF-8"):
        WatchList("list", settle=0)


def test_read_with_lists(run, car):
    car.save("car.jpg")
    lists = "--watch", listed("AB123CE,Ann\nXY98Z", "a"), "--watch", listed("KL55MN", "b")
    _, out, err = run("read", "car.jpg", "--json", *lists)
    assert json.loads(out)["plates"][0]["watch"] == {
        "plate": "AB123CE",
        "match": "near",
        "note": "Ann",
        "lists": ["a"],
        "ban": False,
    }
    assert "a: 2 plates\n" in err and "b: 1 plate\n" in err
    out = run("read", "car.jpg", *lists, "--ban", listed("AB123CD,Bo", "c"))[1]
    assert "banned AB123CD Bo (c)" in out


def test_the_gate_opens_for_sure_allowed_plates_only(monkeypatch, capsys):
    allowed = listed("plate,status\nAB123CD,ok\nXY987KM,ok\nKL55MN,ok\nZX482KT,banned")
    cars = [*map(reading, ("AB123CD", "XY987KM", "KL55MN", "ZX482KT", "QW715RB"))]
    monkeypatch.setattr(alpr_tf, "track", lambda _: [*cars, reading("AB123CD", 0.8)])
    monkeypatch.setattr(sys, "argv", ["", allowed, "--ban", listed("XY987KM\nKL56MN", "bans")])
    monkeypatch.setenv("ALPR_TF_SOURCE", "gate.mp4")
    runpy.run_path(str(Path(__file__).parents[1] / "examples" / "gate.py"))
    answers = [line.split(":")[0] for line in capsys.readouterr().out.splitlines()]
    assert answers == ["open", "banned", "ask", "banned", "unknown", "ask"]


def printed(capsys, format, *plates, watch=None):
    PhotoPrinter(format, watch).print(Result("a.jpg", 9, 9, [*map(reading, plates)]))
    return capsys.readouterr().out


def test_csv_keeps_its_columns_in_place(capsys):
    out = printed(capsys, "csv", "01 23", watch=WatchList(listed("0123,=Ann")))
    assert out.splitlines() == [
        "source,text,confidence,x1,y1,x2,y2,error,watch_match,watch_plate,watch_note,"
        "formatted,watch_lists,watch_ban,page,partial",
        "a.jpg,0123,0.99,0,0,9,9,,exact,0123,'=Ann,01 23,list,false,,false",
    ]


def test_a_spreadsheet_gets_plates_as_text_and_gives_them_back(capsys):
    out = printed(capsys, "spreadsheet", "0123", "12E45")
    rows = csv.DictReader(io.StringIO(out.removeprefix("\ufeff")))
    assert out[0] == "\ufeff" and [row["text"] for row in rows] == ['="0123"', '="12E45"']
    watch = WatchList(listed(out))
    assert kind(watch, "0123") == kind(watch, "12E45") == "exact"


def test_tables_show_groups_and_keep_arabic_as_on_the_plate(capsys):
    out = printed(capsys, "table", "ZX T 482", "987 \u0631\u062f", "12가 3456")
    _, german, egyptian, korean = out.splitlines()
    assert german.startswith("ZX T 482") and korean.index("0.99") == german.index("0.99") - 1
    assert egyptian.startswith("\u202d987 \u0631\u200c\u062f\u202c")
    assert egyptian.index("0.99") == german.index("0.99") + 4  # The marks take no room.
    assert pad("U\u0308", 2) == "U\u0308 "
