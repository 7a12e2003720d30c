import json
import random
import shutil
import unicodedata
from pathlib import Path

import label_sets
import numpy as np
import pytest
from label_sets import BOXES_ONLY, PLATES, WITH_TEXTS, ccpd_name, put, voc_file
from PIL import Image

from alpr_tf import LabelError
from alpr_tf.core.geometry import box_corners
from alpr_tf.data.formats.recognise import read_set
from alpr_tf.data.labels import read_labels, write_labels
from alpr_tf.data.samples import outlined
from alpr_tf.synth.paste import random_pose

FORMATS = WITH_TEXTS + BOXES_ONLY


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    root = tmp_path_factory.mktemp("sets [1]")
    for write in FORMATS:
        write(root / write.__name__)
    return root


@pytest.fixture
def copy(sets, tmp_path):
    return lambda name: shutil.copytree(sets / name, tmp_path / name)


def plates(data):
    samples = read_labels(data)
    assert all(sample.image.is_file() for sample in samples)
    return [
        (plate.text, plate.box if plate.box is None else tuple(plate.box.round(3)))
        for sample in samples
        for plate in sample.plates
    ]


def expected(write):
    return [(text if write in WITH_TEXTS else None, box) for text, box in PLATES.values()]


def blank(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (100, 50)).save(folder / name)


def faults(data):
    return [str(problem) for problem in read_set(data).problems if problem.is_fault]


@pytest.mark.parametrize("write", FORMATS)
def test_each_format_gives_the_same_plates(sets, write, tmp_path, monkeypatch):
    assert plates(sets / write.__name__) == expected(write)
    monkeypatch.chdir(sets / write.__name__)
    write_labels(read_labels("."), tmp_path)
    assert plates(tmp_path) == expected(write)


@pytest.mark.parametrize("write", FORMATS)
def test_windows_and_macos_change_nothing(copy, write):
    root = copy(write.__name__)
    for file in [file for file in root.rglob("*") if file.is_file()]:
        if file.suffix not in (".jpg", ".png"):
            file.write_bytes(
                b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n") + b"\r\n\r\n"
            )
        for litter in ("Thumbs.db", ".DS_Store", f"._{file.name}"):
            file.with_name(litter).write_bytes(b"\0\5\x16\xff")
    assert plates(root) == expected(write)


def test_a_folder_of_mixed_sets(sets):
    found = read_set(sets)
    assert len(found.formats) == len(FORMATS) - 1 and len(found.samples) == 3 * len(FORMATS)
    assert {sample.subset for sample in found.samples} == {None, "AC", "eu", "G3"}
    assert [problem.message for problem in found.problems] == [
        "boxes of other classes (car) are left out"
    ]


@pytest.mark.parametrize(
    ("write", "file"),
    [
        (label_sets.csv, "plates.csv"),
        (label_sets.yolo, "data.yaml"),
        (label_sets.coco, "annotations/instances_train2017.json"),
    ],
)
def test_a_label_file_may_be_named(sets, write, file):
    assert plates(sets / write.__name__ / file) == expected(write)


@pytest.mark.parametrize("write", [write for write in FORMATS if write is not label_sets.pku])
def test_any_edit_gives_labels_or_a_label_error(copy, write):
    root, rng = copy(write.__name__), random.Random(0)
    files = sorted(f for f in root.rglob("*.*") if f.suffix not in (".jpg", ".png"))
    edits = ["", "null", "[]", "{}", '"', "1", ",", "-", "e999", "nan", "\n", "\0", "<", ":", " "]
    refused = 0
    for _ in range(120):
        text = (file := rng.choice(files)).read_text()
        at = rng.randrange(len(text))
        file.write_text(text[:at] + rng.choice(edits) + text[at + rng.randint(0, 9) :])
        try:
            boxes = [p.box for s in read_labels(root) for p in s.plates if p.box is not None]
            assert all(np.isfinite(box).all() and (box[:2] < box[2:]).all() for box in boxes)
        except LabelError as error:
            refused += 1
            assert str(root) in str(error)
        file.write_text(text)
    assert refused


@pytest.mark.parametrize(
    "text",
    [
        "image_path,plate_text\nimages/a.jpg,AB123CD\nimages/b.jpg,0012\nimages/c.jpg,NA\n",
        "Gate 4, May;;\n;;\nPlate Text;Note;Image Path\nab-123 cd;a, b;images\\a.jpg\n;;\n"
        '="0012";;.\\Images\\B.JPG\nNA;"x\ny";c.jpg',
        "sep=\t\nFILE\tPLATE\nC:\\Users\\me\\crops\\a.jpg\tAB123CD\nb.jpg\t'0012\nc.jpg\tna\n",
        "image_id,label\na,AB123CD\nimages/b,0012\nc,NA\n",
        "images/a.jpg, AB123CD\nimages/b.jpg, 0012\nimages/c.jpg, NA",
    ],
)
def test_spreadsheets(tmp_path, text):
    blank(tmp_path / "images", "a.jpg", "b.jpg", "c.jpg")
    put(tmp_path / "plates.csv", text)
    assert plates(tmp_path) == [("AB123CD", None), ("0012", None), ("NA", None)]


def test_spreadsheet_boxes(tmp_path):
    blank(tmp_path, "a.jpg")
    put(tmp_path / "a.csv", "file;text;x;y;width;height\na.jpg;A1;1,5;2;30;10\na.jpg;;5;20;30;10")
    assert plates(tmp_path) == [("A1", (1.5, 2, 31.5, 12)), (None, (5, 20, 35, 30))]
    put(tmp_path / "a.csv", "file;text;x;y;w;h\na.jpg;my plate;1.240,5;2,125;1 000;10")
    assert plates(tmp_path) == [("MYPLATE", (1240.5, 2.125, 2240.5, 12.125))]
    header = "filename,width,height,class,xmin,ymin,xmax,ymax\n"
    put(tmp_path / "a.csv", header + "a.jpg,100,50,licence,1,2,30,12\na.jpg,100,50,car,0,0,99,49")
    assert plates(tmp_path) == [(None, (1, 2, 30, 12))]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("image,text\na.jpg,1.00E+05", "csv:2: a spreadsheet made 1.00E"),
        ("image,text\na.jpg,AB,12", "csv:2: more cells"),
        ("image,text\n\n,AB12", "csv:3: the row names no photo"),
        ("image;text;x1;y1;x2;y2\na.jpg;A1;1.100;5;1.300;40", "csv:2: .*thousands"),
        ("image,text,x1,y1,x2,y2\na.jpg,A1,1,2,,4", "csv:2: x2 must be a number"),
        ('image,x,y,w,h\na.jpg,"1,100",5,200,40', "csv:2: .*thousands"),
        ("image,x,y,w,h\na.jpg,.5,.5,.2,.1", "csv:2: .*must be in pixels"),
        ("image,text\na.jpg,A1\nTotal,1", "csv:3: the row names no photo"),
        ("image,text\n", "no row below the header"),
        ("image,text,x_center,y_center,w,h\na.jpg,A1,1,2,3,4", "name the box's columns"),
        ("image,plate,text\na.jpg,A1,B2", "keep one of the columns plate, text"),
        ("bild,nummer\na.jpg,A1", "needs a header row"),
        ("image,text\nx.jpg,A1", "may be .*1/x.jpg or .*2/x.jpg"),
    ],
)
def test_ambiguous_spreadsheets_name_the_cause(tmp_path, text, fault):
    blank(tmp_path, "a.jpg", "1/x.jpg", "2/x.jpg")
    put(tmp_path / "plates.csv", text)
    with pytest.raises(LabelError, match=fault):
        read_labels(tmp_path)


def test_a_missing_photo_is_not_replaced_by_a_namesake(tmp_path):
    blank(tmp_path, "1.jpg", "2.jpg", "3.jpg", "old/4.jpg", "val/5.jpg")
    put(tmp_path / "plates.csv", "image,text\n4.jpg,A1\ntrain/5.jpg,B2")
    assert [s.image for s in read_labels(tmp_path)] == [
        tmp_path / "4.jpg",
        tmp_path / "train/5.jpg",
    ]


def test_texts_and_boxes_from_two_files_are_joined(copy):
    root = copy("yolo")
    put(
        root / "texts.csv", "image,text\n" + "\n".join(f"{k}.jpg,{p[0]}" for k, p in PLATES.items())
    )
    assert plates(root) == list(PLATES.values())


def test_nothing_is_left_out_silently(copy, caplog):
    root = copy("csv")
    blank(root / "images", "XY987ZZ.jpg")
    shutil.copy(root / "plates.csv", root / "z.csv")
    assert len(read_labels(root)) == 3
    assert "no label for 1 of its photos, such as XY987ZZ.jpg" in caplog.text
    assert "z.csv:2: left out" in caplog.text


def test_file_names(tmp_path):
    umlaut = unicodedata.normalize("NFD", "GÖ-A 12.png")
    blank(tmp_path, "0012.jpg", "AB123CD.jpg", "AB123CD_2.JPG", umlaut, "ab-123 cd (3).jpg")
    assert [text for text, _ in plates(tmp_path)] == ["0012", *["AB123CD"] * 2, "GÖA12", "AB123CD"]


@pytest.mark.parametrize(
    "name",
    [
        "IMG_{:04}",
        "DSC0{:04}",
        "{:05}",
        "Cars{}",
        "gate{}",
        "cp{}a",
        "2024-05-17_08-{}",
        "car_{}",
        "G1 ({})",
        "00{}7_0",
        "P1010{}",
        "{}a5b67e5f0909c",
    ],
)
def test_serial_numbers_are_no_texts(tmp_path, name):
    blank(tmp_path, *(name.format(number) + ".jpg" for number in range(207, 215)))
    with pytest.raises(LabelError, match="don't look like plates"):
        read_labels(tmp_path)


def test_plates_in_a_row_are_texts(tmp_path):
    blank(tmp_path, *(f"AB{number}.jpg" for number in range(1000, 1008)))
    assert plates(tmp_path)[0] == ("AB1000", None)


def test_class_folders(tmp_path):
    blank(tmp_path, "7/XK12.png", "a/QP55.png", "background/x.png")
    assert [text for text, _ in plates(tmp_path)] == ["7", "A", "background"]


def test_yolo_polygons_and_photos_without_plates(tmp_path):
    blank(tmp_path, "1.jpg", "2.jpg", "3.jpg", "4.jpg")
    put(tmp_path / "1.txt", "0 .9 .6 .9 .4 .1 .2 .1 .4\n")
    put(tmp_path / "2.txt", "0 .1 .2 .5 .1 .9 .2 .9 .4 .1 .4\n")
    put(tmp_path / "3.txt", "")
    tilted, polygon, empty, missing = (sample.plates for sample in read_labels(tmp_path))
    assert tilted[0].corners.tolist() == [[10, 10], [90, 20], [90, 30], [10, 20]]
    assert (polygon[0].box.tolist(), polygon[0].corners) == ([10, 5, 90, 20], None)
    assert empty == missing == ()


def test_yolo_faults_name_their_line(copy):
    root = copy("yolo")
    put(root / "labels/train/a.txt", "1 .5 .5 .1 .1\n1 160 120 40 10\n7 .5 .5 .1 .1\n1 .5 .5")
    put(root / "labels/train/gone.txt", "1 .5 .5 .1 .1")
    origins = sorted(Path(fault.split(": ")[0]).name for fault in faults(root))
    assert origins == ["a.txt:2", "a.txt:3", "a.txt:4", "gone.txt"]


def test_yaml_runs_no_code(copy):
    root = copy("yolo")
    put(root / "data.yaml", f"names: !!python/object/apply:os.mkdir ['{root}/ran']")
    assert faults(root) and not (root / "ran").exists()


def test_xml_entities_are_not_expanded(tmp_path):
    blank(tmp_path, "a.jpg")
    put(tmp_path / "a.xml", '<!DOCTYPE a [<!ENTITY x "AB12">]>' + voc_file("&x;", (1, 2, 30, 12)))
    with pytest.raises(LabelError, match=r"a\.xml: declares XML entities"):
        read_labels(tmp_path)


@pytest.mark.parametrize("name", ["licence", "License-Plate", "LP", "0", "plate1", "nomor"])
def test_a_class_name_is_no_text(tmp_path, name):
    blank(tmp_path, "a.jpg")
    put(tmp_path / "a.xml", voc_file(name, (1, 2, 30, 12)))
    assert plates(tmp_path) == [(None, (1, 2, 30, 12))]


def test_one_name_on_many_boxes_is_a_class(tmp_path):
    for number in range(50):
        put(tmp_path / f"{number}.xml", voc_file("type1", (1, 2, 30, 12)))
    assert {sample.plates[0].text for sample in read_labels(tmp_path)} == {None}


def test_an_unused_plate_class_makes_no_other_a_plate(copy):
    root = copy("yolo")
    put(root / "data.yaml", "names: [wheel, wheel, plate]")
    assert plates(root) == []


def test_an_empty_openalpr_file_is_no_photo_without_plates(copy):
    put((root := copy("openalpr")) / "eu" / "a.txt", "")
    assert faults(root) == [f"{root}/eu/a.txt: the file is empty"]


def test_aolp_second_plate(copy):
    subset = copy("aolp") / "Subset_AC" / "Subset_AC"
    put(subset / "groundtruth_localization" / "a_2.txt", "1\n2\n30\n12\n")
    put(subset / "groundtruth_recognition" / "a_2.txt", "XY99")
    assert [plate.text for plate in read_labels(subset)[0].plates] == ["AB123CD", "XY99"]


def test_ccpd(tmp_path):
    box = (10, 10, 90, 40)
    short = ccpd_name("皖AVH823", box).replace("_27-", "_34-")
    blank(tmp_path, f"ccpd_base/{short}", f"ccpd_green/test/{ccpd_name('沪AD12345', box)}")
    blank(tmp_path, "ccpd_np/1.jpg")
    assert plates(tmp_path) == [("皖AVH82", box), ("沪AD12345", box)]
    base, _, empty = read_labels(tmp_path)
    assert (base.subset, empty.subset, empty.plates) == ("base", "np", ())
    assert np.array_equal(base.plates[0].corners, box_corners(box))


def test_corners_are_put_in_order():
    rng = random.Random(0)
    for _ in range(500):
        corners = random_pose(rng, 100, rng.uniform(2, 5)).astype(float)
        assert np.array_equal(outlined(corners[rng.sample(range(4), 4)])[1], corners)
    assert outlined(box_corners((1, 2, 30, 12)))[1] is None


def test_real_ccpd_names_agree_with_their_labels(data):
    def rows(samples):
        return {
            s.image.name: json.dumps(
                [(p.text, p.box.tolist(), p.corners.tolist()) for p in s.plates]
            )
            for s in samples
        }

    assert rows(read_labels(data / "dev/ccpd/images")) == rows(read_labels(data / "dev/ccpd"))


def test_real_pku_masks(data):
    samples = read_labels(data / "dev/pku")
    assert (len(samples), sum(len(sample.plates) for sample in samples)) == (40, 41)
