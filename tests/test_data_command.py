import json
import random
import re
import shutil
from pathlib import Path

import label_sets
import numpy as np
import pytest
from label_sets import PLATES, put
from PIL import Image
from scenes import plate, scene

from alpr_tf import LabelError, Plate
from alpr_tf.core.alphabet import Alphabet
from alpr_tf.data.checks import check_samples
from alpr_tf.data.labels import Label, Sample, read_labels
from alpr_tf.data.sizes import image_size
from alpr_tf.evaluation.report import PlateReport, aligned
from alpr_tf.evaluation.report_parts import calibration_bins
from alpr_tf.io.images import load_image

pytestmark = pytest.mark.usefixtures("in_tmp")
HEADER = "image_path,plate_text,x1,y1,x2,y2\n"


def noise(size, seed=0):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 255, (*size[::-1], 3), np.uint8))


@pytest.fixture
def faulty():
    label_sets.csv(Path("set"))
    Path("set/images/cut.jpg").write_bytes(Path("set/images/a.jpg").read_bytes()[:1500])
    lines = [
        "images/a.jpg,ЖB123CD,100,120,200,142",
        "images/gone.jpg,A1,1,2,30,12",
        "images/cut.jpg,A1,1,2,30,12",
        "images/b.jpg,ABCDEFGH123456789,40,60,240,104",
        "images/b.jpg,A1,400,60,500,104",
        "images/c.jpg,A1,230,20,330,42",
    ]
    put(Path("set/plates.csv"), HEADER + "\n".join(lines))


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".bmp", ".tif"])
def test_sizes_are_those_of_the_decoded_photo(suffix):
    rng, file = random.Random(0), Path(f"a{suffix}")
    for orientation in (None, None, 1, 3, 6, 8):
        exif = Image.Exif()
        exif.update({274: orientation} if orientation else {})
        options = {"exif": exif} if orientation else {"progressive": rng.random() < 0.5}
        noise((rng.randint(30, 90), rng.randint(100, 300))).save(file, **options)
        assert image_size(file) == load_image(file).shape[::-1]


@pytest.mark.parametrize("decode", [False, True])
def test_each_problem_names_its_line(faulty, decode):
    found = check_samples(read_labels("set"), alphabet=Alphabet(), decode=decode)
    told = {int(p.origin.rpartition(":")[2]): (p.message, p.is_fault) for p in found.problems}
    assert told.pop(4)[0].startswith("set/images/cut.jpg: damaged image")
    assert told == {
        2: ("the model's alphabet lacks Ж", True),
        3: ("set/images/gone.jpg: no such file or directory", True),
        5: ("ABCDEFGH123456789 is over 16 characters", True),
        6: ("the box 400, 60, 500, 104 lies outside its photo of 320 x 240", True),
        7: ("the box 230, 20, 330, 42 lies partly outside its photo of 320 x 240", False),
    }
    assert found.sizes.tolist() == [[320, 240], [0, 0], [0, 0], [320, 240], [320, 240]]
    with pytest.raises(LabelError, match=r"(?s)csv:2: .*csv:6: "):
        found.raise_faults()


@pytest.mark.parametrize("suffix", [".png", ".webp"])
def test_cut_off_files_are_found_without_decoding(suffix):
    noise((80, 40)).save(file := Path(f"a{suffix}"))
    file.write_bytes(file.read_bytes()[:-400])
    assert check_samples([Sample(file, ())], decode=False).problems


def test_inspect(faulty, run):
    status, out, _ = run("data", "inspect", "set", "--json", "--sheet", "sheet.png")
    found = json.loads(out)
    assert (status, found["formats"], found["plates"]) == (1, {"CSV": 5}, 6)
    assert (found["characters"]["A"], found["new_characters"]) == (5, ["Ж"])
    assert found["plate_width"] == {"least": 29, "median": 100, "most": 200}
    assert len(found["problems"]) == 5 and load_image("sheet.png").std() > 20
    out = run("data", "inspect", "set")[1]
    assert re.search(r"^faults +4$", out, re.M) and "set/plates.csv:7: warning: the box" in out
    assert run("data", "inspect", "set", "--sheet", "set/images/a.jpg")[0] == 2


def test_convert_mixed_sets_into_one_that_can_move(run):
    label_sets.voc(Path("in/voc"))
    label_sets.yolo(Path("in/yolo"))
    assert run("data", "convert", "in", "--out", "out", "--copy")[0] == 0
    shutil.rmtree("in")
    samples = read_labels(Path("out").rename("moved"))
    assert [s.plates[0].text for s in samples] == [t for t, _ in PLATES.values()] + [None] * 3
    assert not check_samples(samples).problems


def test_convert_says_what_it_leaves_out_and_replaces_nothing(faulty, run):
    status, _, err = run("data", "convert", "set", "--out", "out")
    assert status == 1 and "plates.csv:3" in err and "left out 2" in err
    before = Path("out/labels.jsonl").read_bytes()
    assert run("data", "convert", "set", "--out", "out")[0] == 2
    assert run("data", "convert", "out", "--out", "out", "--overwrite")[0] == 2
    assert Path("out/labels.jsonl").read_bytes() == before and len(read_labels("out")) == 3


def test_drafts_are_marked_and_the_least_sure_come_first(run, car):
    Path("in").mkdir()
    car.save("in/1.jpg")
    car.resize((150, 112)).save("in/2.jpg")
    scene((320, 240), {}).save("in/3.jpg")
    Path("in/4.jpg").write_text("no photo")
    status, _, err = run("data", "label", "in", "--out", "in")
    assert status == 1 and "4.jpg: not an image" in err
    assert run("data", "label", "in", "--out", "in")[0] == 2
    assert run("data", "convert", "in", "--out", "out")[0] == 0
    empty, small, clear = read_labels("out")
    assert (empty.image.name, empty.plates, empty.text_source) == ("3.jpg", (), "model")
    assert (clear.plates[0].text, clear.plates[0].text_source) == ("AB123CD", "model")
    assert small.plates[0].confidence < clear.plates[0].confidence


def test_a_models_csv_is_taken_only_when_named(run, car):
    car.save("AB123CD.jpg")
    put(Path("readings.csv"), run("read", "AB123CD.jpg", "--csv")[1])
    assert read_labels("readings.csv")[0].plates[0].text_source == "model"
    assert read_labels(".")[0].plates[0].box is None


def test_synth_makes_a_set_that_the_model_reads(run):
    arguments = (
        "data",
        "synth",
        "--count",
        "30",
        "--pattern",
        "LL-DDD [XY]",
        "--colours",
        "black/gold",
    )
    assert run(*arguments, "--out", "a")[0] == 0 and run(*arguments, "--out", "a")[0] == 2
    samples = read_labels("a")
    assert all(re.fullmatch(r"[A-Z]{2}\d{3}[XY]", s.plates[0].text) for s in samples)
    assert json.loads(run("evaluate", "a", "--json")[1])["all"]["folded"] > 75
    run(*arguments, "--out", "b", "--count", "1")
    run(*arguments, "--out", "c", "--count", "1", "--seed", "1", "--scenes")
    same, other = (read_labels(name)[0] for name in "bc")
    assert same.image.read_bytes() == samples[0].image.read_bytes()
    assert image_size(other.image) == (640, 480) and other.plates[0].text != same.plates[0].text


def test_report(run, car):
    car.save(name := "<img src=x onerror=alert(1)>.jpg")
    car.save("b.jpg")
    rows = [
        f"{name},AB128CD,220,300,420,344,<script>",
        "b.jpg,XY1,10,10,90,30,",
        "gone.jpg,A1,,,,,",
    ]
    put(Path("labels.csv"), HEADER.strip() + ",subset\n" + "\n".join(rows))
    assert run("evaluate", ".", "--report", "labels.csv")[0] == 2
    status, out, _ = run("evaluate", ".", "--report", "out/report.html")
    page = Path("out/report.html").read_text()
    assert status == 1 and all(f"<td>{cell}</td>" in page for cell in out.splitlines()[-1].split())
    assert 'title="8 read as 3: 1"' in page and page.count("<circle") == 1
    assert page.count('<img alt="" src="data:image/jpeg') == page.count("<img") == 3
    assert "<script" not in page and "&lt;script&gt;" in page and "http:" not in page


def test_class_folders_are_inspected_and_reported(run):
    for name in "AB7":
        Path("set", name).mkdir(parents=True)
        plate("A", 200).crop((80, 4, 120, 40)).save(f"set/{name}/1.png")
    found = json.loads(run("data", "inspect", "set", "--json", "--model", "cnn6")[1])
    assert (found["formats"], found["new_characters"]) == ({"class folders": 3}, [])
    assert run("evaluate", "set", "--model", "cnn6", "--report", "report.html")[0] == 0
    page = Path("report.html").read_text()
    assert 'title="7 read as ' in page and page.count("<img") >= 2 and "<circle" in page


def test_report_counts():
    assert [*aligned("AB12", "A812")] == [("A", "A"), ("B", "8"), ("1", "1"), ("2", "2")]
    assert [*aligned("AB12", "B12X")] == [("A", ""), ("B", "B"), ("1", "1"), ("2", "2"), ("", "X")]
    report = PlateReport()
    for text, read, confidence in (("O1", "01", 1.0), ("A1", "A7", 0.9), (None, "X", 0.25)):
        sample = Sample(Path(), (Label(text),) if text else ())
        report.add(sample, [Plate(read, confidence, (0, 0, 1, 1), ())])
    assert calibration_bins(report.outcomes) == [(0.25, 0, 1), (0.95, 0.5, 2)]
    assert report.pairs == {("O", "0"): 1, ("1", "1"): 1, ("A", "A"): 1, ("1", "7"): 1}
