import json
import random
from pathlib import Path

import numpy as np
import pytest

from alpr_tf import LabelError, Plate
from alpr_tf.core.alphabet import edit_distance
from alpr_tf.core.geometry import box_corners
from alpr_tf.data.labels import Label, Sample, read_labels, split, write_labels
from alpr_tf.evaluation.metrics import Scores, score

GOOD = {"image": "images/7.jpg", "plates": [{"text": "AB123CD", "box": [10, 20, 110, 44]}]}


def test_files_as_people_save_them(tmp_path):
    row = {"image": "images\\7.jpg", "plates": [{"text": "ab-123 cd", "box": ["10", 20, 110, 44]}]}
    (tmp_path / "labels.jsonl").write_bytes(f"\ufeff\r\n{json.dumps(row)}\r\n \r\n".encode())
    (sample,) = read_labels(tmp_path)
    assert sample.image == tmp_path / "images" / "7.jpg"
    assert (sample.plates[0].text, sample.plates[0].box.tolist()) == ("AB123CD", [10, 20, 110, 44])


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("{", "one JSON object a line"),
        ("[]", '"image"'),
        ('{"image": "a"}', '"plates"'),
        ('{"image": "a", "plates": [{"Text": "A1"}]}', '"text"'),
        ('{"image": "a", "plates": [{"text": 12}]}', "in quotes"),
        ('{"image": "a", "plates": [{"box": [1, 2, 3]}]}', "x1, y1, x2, y2"),
        ('{"image": "a", "plates": [{"box": [50, 50, 20, 10]}]}', "x1 < x2"),
        ('{"image": "a", "plates": [{"box": [0, 0, NaN, 1]}]}', "x1, y1, x2, y2"),
        ('{"image": "a", "plates": [{"corners": [[1, 2], [3]]}]}', "four"),
    ],
)
def test_faults_name_their_line(tmp_path, line, reason):
    (tmp_path / "labels.jsonl").write_text(f"{json.dumps(GOOD)}\n{line}\n")
    with pytest.raises(LabelError, match=f"labels.jsonl:2: .*{reason}"):
        read_labels(tmp_path)


def test_any_edit_gives_labels_or_a_label_error(tmp_path):
    rng, line = random.Random(0), json.dumps(GOOD)
    for _ in range(300):
        at = rng.randrange(len(line))
        edit = rng.choice(["", "null", "[]", "{}", '"', "1", ",", "-", "e999"])
        (tmp_path / "labels.jsonl").write_text(line[:at] + edit + line[at + rng.randint(0, 9) :])
        try:
            assert len(read_labels(tmp_path)) == 1
        except LabelError as error:
            assert ":1: " in str(error)


def test_round_trip(tmp_path):
    corners = box_corners((1, 2, 30, 14))
    labels = (Label("皖A1", None, corners, 2), Label())
    write_labels([Sample(tmp_path / "a.jpg", labels, "night")], tmp_path)
    (sample,) = read_labels(tmp_path)
    first, second = sample.plates
    assert (sample.image, sample.subset, second.text) == (tmp_path / "a.jpg", "night", None)
    assert (first.text, first.rows, first.box.tolist()) == ("皖A1", 2, [1, 2, 30, 14])


def test_split_never_shares_a_text():
    samples = [Sample(Path(f"{i}.jpg"), (Label(f"AB{i % 500}"),)) for i in range(2000)]
    train, validation = ({s.plates[0].text for s in side} for side in split(samples))
    assert not train & validation and 30 < len(validation) < 70


def test_edit_distance():
    pairs = [("", "AB"), ("AB12", "AB12"), ("AB12", "B12X"), ("KITTEN", "SITTING")]
    assert [edit_distance(*pair) for pair in pairs] == [2, 0, 2, 3]


def test_scores():
    def label(text, x):
        return Label(text, np.array([x, 0, x + 10, 10]))

    def read(text, x, confidence=0.9):
        return Plate(text, confidence, (x, 0, x + 10, 10), ())

    labels = (label("AO12", 0), label("BB22", 20), label("CC33", 40), label(None, 60))
    plates = [read("A012", 1), read("XXXX", 20, 0.1), read("BB22", 20), read("CC33", 45)]
    scores = score([(Sample(Path(), labels, "x"), plates), (Sample(Path(), (), "y"), [])])
    assert list(scores) == ["x", "y", "all"] and scores["y"].recall is None
    assert scores["all"] == Scores(2, 4, 50, 50, 100 / 3, 200 / 3, 100 * 5 / 12, 1.0, 200 / 7, 25)


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("س د ي ٩٨٧", "987یدس"),
        ("۶۷ ایران ۳۴۵ هـ ۱۲", "12\u064734567"),
        ("\uff21\uff22 \uff11", "AB1"),
        ("mu\u0308 zx 48", "MÜZX48"),
        ("1กข 1234 ภูเก็ต", "1กข1234"),
    ],
)
def test_labels_as_people_type_them(tmp_path, typed, text):
    (tmp_path / "a.jpg").touch()
    (tmp_path / "a.csv").write_text(f"image,plate\na.jpg,{typed}\n", "utf-8")
    write_labels([Sample(tmp_path / "a.jpg", (Label(typed),))], tmp_path)
    for file in ("a.csv", "labels.jsonl"):
        assert read_labels(tmp_path / file)[0].plates[0].text == text


def test_stored_labels_read_back_unchanged(tmp_path):
    rng = random.Random(0)
    scripts = ("0123456789", "0123456789", "ABOÜ", "سدریابه", "가나", "กขค", "横浜む", "АВЖ")
    texts = [
        "".join(c for _ in range(3) for c in rng.choices(rng.choice(scripts), k=rng.randint(1, 3)))
        for _ in range(500)
    ]
    write_labels([Sample(tmp_path / "a.jpg", tuple(map(Label, texts)))], tmp_path)
    assert [plate.text for plate in read_labels(tmp_path)[0].plates] == texts
