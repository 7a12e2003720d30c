"""One small set of rendered photos, written in each label format."""

import json

import numpy as np
from PIL import Image
from scenes import scene

from alpr_tf.data.formats.ccpd import FIRST_CHARACTERS, OTHER_CHARACTERS

SIZE = (320, 240)
PLATES = {
    "a": ("AB123CD", (100, 120, 200, 142)),
    "b": ("0012", (40, 60, 240, 104)),
    "c": ("1E5", (150, 20, 250, 42)),
}


def put(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, "utf-8")


def photos(folder, name="{}.jpg"):
    """Saves the photos, and yields each one's key, text and box."""
    folder.mkdir(parents=True, exist_ok=True)
    for key, (text, box) in PLATES.items():
        scene(SIZE, {text: (box[0], box[1], box[2] - box[0])}).save(folder / name.format(key))
        yield key, text, box


def sized(box):
    return [box[0], box[1], box[2] - box[0], box[3] - box[1]]


def words(values, separator=" "):
    return separator.join(map(str, values))


def native(root):
    rows = [
        {"image": f"images/{key}.jpg", "plates": [{"text": text, "box": box}]}
        for key, text, box in photos(root / "images")
    ]
    put(root / "labels.jsonl", words(map(json.dumps, rows), "\n"))


def csv(root):
    rows = [
        f"images/{k}.jpg,{text},{words(box, ',')}\n" for k, text, box in photos(root / "images")
    ]
    put(root / "plates.csv", "image_path,plate_text,x1,y1,x2,y2\n" + "".join(rows))


def yolo(root):
    put(root / "data.yaml", "train: images/train\nnames:\n  0: car\n  1: license_plate\n")
    for key, _, box in photos(root / "images" / "train"):
        x, y, width, height = sized(box)
        shares = np.array([x + width / 2, y + height / 2, width, height]) / (SIZE * 2)
        put(root / "labels" / "train" / f"{key}.txt", f"0 .5 .5 1 1\n1 {words(shares)}\n")


def voc_file(name, box, more=""):
    sides = zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True)
    return (
        f"<annotation><filename>old.jpg</filename>\n<object><name>{name}</name>{more}<bndbox>"
        f"{''.join(f'<{side}>{value}</{side}>' for side, value in sides)}"
        "</bndbox></object></annotation>"
    )


def voc(root):
    for key, text, box in photos(root / "JPEGImages"):
        put(root / "Annotations" / f"{key}.xml", voc_file(text, box))


def cvat(root):
    for key, text, box in photos(root):
        more = f"<attribute><name>Text</name><value>{text}</value></attribute>"
        put(root / f"{key}.xml", voc_file("licence", box, f"<attributes>{more}</attributes>"))


def coco(root):
    content = {"categories": [{"id": 1, "name": "plate"}], "images": [], "annotations": []}
    for number, (key, text, box) in enumerate(photos(root / "train2017")):
        content["images"].append({"id": number, "file_name": f"{key}.jpg"})
        content["annotations"].append(
            {"image_id": number, "category_id": 1, "bbox": sized(box), "attributes": {"text": text}}
        )
    put(root / "annotations" / "instances_train2017.json", json.dumps(content, indent=1))


def openalpr(root):
    for key, text, box in photos(root / "eu"):
        put(root / "eu" / f"{key}.txt", words([f"{key}.jpg", *sized(box), text], "\t") + "\n")


def ufpr(root):
    for key, text, (x1, y1, x2, y2) in photos(root / "track1", "{}[01].png"):
        place = f"corners: {x1},{y1} {x2},{y1} {x2},{y2} {x1},{y2}"
        if key == "a":
            place = f"position_plate: {x1} {y1} {x2 - x1} {y2 - y1}"
        lines = (
            f"camera: GoPro\n\ttype: car\nplate: {text[:2]}-{text[2:]}\n{place}\n\tchar 1: 1 2 3 4"
        )
        put(root / "track1" / f"{key}[01].txt", lines)


def aolp(root):
    subset = root / "Subset_AC" / "Subset_AC"
    for key, text, (x1, y1, x2, y2) in photos(subset / "Image"):
        sides = (f"{value / 100}e+002" for value in (x2, y1, x1, y2))
        put(subset / "groundtruth_localization" / f"{key}.txt", words(sides, "\n"))
        put(subset / "groundtruth_recognition" / f"{key}.txt", text)


def pku(root):
    (root / "gt" / "G3").mkdir(parents=True)
    for key, _, box in photos(root / "images" / "G3" / "G3", "G3 ({}).jpg"):
        mask = Image.new("L", SIZE)
        for white in (box, (0, 0, 320, 2), (0, 200, 30, 240)):
            mask.paste(255, white)
        mask.save(root / "gt" / "G3" / f"G3 ({key}).jpg")


def ccpd_name(text, box):
    x1, y1, x2, y2 = box
    indices = [FIRST_CHARACTERS.index(text[0]), *map(OTHER_CHARACTERS.index, text[1:])]
    corners = f"{x2}&{y2}_{x1}&{y2}_{x1}&{y1}_{x2}&{y1}"
    return f"01-90_90-{x1}&{y1}_{x2}&{y2}-{corners}-{words(indices, '_')}-100-10.jpg"


WITH_TEXTS = (native, csv, voc, cvat, coco, openalpr, ufpr, aolp)
BOXES_ONLY = (yolo, pku)
