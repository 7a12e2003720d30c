import json
import random
from pathlib import Path

import numpy as np
import pytest
from scenes import scene

from alpr_tf import AlprError, Plate, PlateReader, WatchList
from alpr_tf.core.alphabet import Alphabet, edit_distance, fold
from alpr_tf.core.patterns import Patterns
from alpr_tf.watch.files import read_watch_file

pytestmark = pytest.mark.usefixtures("in_tmp")


def listed(content):
    Path("list").write_bytes(content.encode())
    return Path("list")


def reading(text, confidence=0.99, hinted=False):
    return Plate(text, confidence, (), (), hinted)


@pytest.mark.parametrize(
    "content",
    [
        "AB123CD\n0012\nXY98Z",
        "\ufeff ab-123 cd \r\n\r\n0012\r\n# gone: KL55MN\r\nxy 98 z  # the van\r\n",
        "Allowed vehicles\nAB123CD\n0012\nXY98Z\n",
        "Staff\n\nAB123CD\n0012\nXY98Z\n",
        "List 24;;\n;;\nOwner;Licence Plate;Flat\nA, B;AB123CD;A101\nBo;0012;B202\n;XY98Z;\n",
        "sep=,\nPLATE_TEXT,note\nAB123CD,x\n0012,\nXY98Z",
        "#,Reg No.\n1,AB123CD\n2,0012\n3,XY98Z",
        "Ann\tAB123CD\nBo\t0012\nCy\tXY98Z",
        'Who,Car\n"Lee, Ann",AB123CD\nBo,0012\nCy,XY98Z',
    ],
)
def test_lists_as_people_type_them(content):
    assert list(read_watch_file(listed(content))) == ["AB123CD", "0012", "XY98Z"]


def test_one_line_and_vanity_plates():
    assert list(read_watch_file(listed("AB123CD, XY98Z"))) == ["AB123CD", "XY98Z"]
    assert list(read_watch_file(listed("ELVIS\nNA\n1E5"))) == ["ELVIS", "NA", "1E5"]
    assert read_watch_file(listed("")) == read_watch_file(listed("plate,note\n")) == {}


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("AB123CD\nXY98Z Anna", "list:2: 'XY98Z Anna' is no plate"),
        ("AB123CD Anna\nXY98Z", "list:1: 'AB123CD Anna' is no plate"),
        ("plate\n1.2E+35", "list:2"),
        ("AB123CD,A101\nXY98Z,B202", "which column"),
    ],
)
def test_ambiguous_lists_name_the_cause(content, reason):
    with pytest.raises(AlprError, match=reason):
        WatchList(listed(content))


@pytest.mark.parametrize(
    ("plate", "match"),
    [
        (reading("AB103CD"), "exact"),
        (reading("AB103CD", 0.8), "near"),
        (reading("AB103CD", hinted=True), "near"),
        (reading("ABIO3CD"), "near"),
        (reading("AB108CD"), "near"),
        (reading("AB103C"), "near"),
        (reading("BA103CD"), None),
    ],
)
def test_only_a_sure_and_unchanged_reading_is_exact(plate, match):
    found = WatchList(listed("AB103CD,Ann")).match(plate)
    assert (found and (found.match, found.plate, found.note)) == (
        match and (match, "AB103CD", "Ann")
    )


def test_the_index_finds_what_a_search_finds():
    rng = random.Random(0)
    texts = ["".join(rng.choices("AO0I1", k=rng.randint(4, 7))) for _ in range(300)]
    watch = WatchList(listed("\n".join(texts[:20])))
    for text in texts:
        near = any(edit_distance(fold(text), fold(other)) <= 1 for other in texts[:20])
        assert bool(watch.match(reading(text))) == near


def test_reloading(caplog):
    watch = WatchList(listed("AB123CD"))
    listed("XY987KM\n")
    assert (
        watch.match(reading("AB123CD")) is None and watch.match(reading("XY987KM")).match == "exact"
    )
    Path("list").unlink()
    assert watch.match(reading("XY987KM")).match == "near" and "no such file" in caplog.text
    listed("XY987KM")
    assert watch.match(reading("XY987KM")).match == "exact"


def test_read_with_a_list(run, car):
    car.save("car.jpg")
    out = run("read", "car.jpg", "--json", "--watch", str(listed("AB123CE,Ann")))[1]
    assert json.loads(out)["plates"][0]["watch"] == {
        "plate": "AB123CE",
        "match": "near",
        "note": "Ann",
    }
    assert "near AB123CE Ann" in run("read", "car.jpg", "--watch", "list")[1]


@pytest.mark.parametrize(
    ("steps", "settled"),
    [
        ([{"0": 1}, {"I": 1}, {"0": 1}], "O10"),
        ([{"8": 0.7, "B": 0.3}, {"2": 1}, {"3": 1}], "B23"),
        ([{"8": 0.99, "B": 0.01}, {"O": 1}, {"3": 1}], "8O3"),
        ([{"0": 1}, {"2": 1}], "02"),
    ],
)
def test_a_pattern_settles_doubt_and_forces_nothing(steps, settled):
    alphabet = Alphabet()
    probabilities = np.full((len(steps), alphabet.classes), 1e-9)
    for row, step in zip(probabilities, steps, strict=True):
        row[alphabet.encode("".join(step), len(step))] = list(step.values())
    classes, _ = Patterns(["l-dd"], alphabet).settle(probabilities.argmax(axis=1), probabilities)
    assert alphabet.decode(classes) == settled


def test_a_reader_with_a_pattern(car):
    reader = PlateReader(patterns="LLLDDLL")
    (plate,) = reader.read(scene((640, 480), {"AB023CD": (220, 300, 200)}))
    assert (plate.text, plate.hinted) == ("ABO23CD", True)
    assert PlateReader(patterns=["DDDDDDD"]).read(car)[0].text == "AB123CD"
    with pytest.raises(AlprError, match="only L"):
        PlateReader(patterns="AB123CD")
