"""The time and memory that reading and checking a large set takes, in each common format."""

import argparse
import json
import os
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from PIL import Image

from alpr_tf.data.checks import check_samples
from alpr_tf.data.labels import read_labels

FORMATS = ("native", "CSV", "file names", "COCO", "YOLO", "Pascal VOC")
_LINKS = 10_000
_VOC = (
    "<annotation><object><name>{}</name><bndbox><xmin>20</xmin><ymin>10</ymin><xmax>180</xmax>"
    "<ymax>50</ymax></bndbox></object></annotation>"
)


def write_set(root: Path, kind: str, count: int) -> None:
    """Each photo is a name of its own. For speed, the files are links to a few."""
    (images := root / "images").mkdir()
    texts = [f"A{i * 7:07}" for i in range(count)]
    for i, text in enumerate(texts):
        if i % _LINKS == 0:
            Image.effect_noise((200, 60), 40).save(first := images / f"{text}.jpg")
        else:
            os.link(first, images / f"{text}.jpg")
        if kind == "YOLO":
            (images / f"{text}.txt").write_text("0 0.5 0.5 0.8 0.66\n")
        elif kind == "Pascal VOC":
            (images / f"{text}.xml").write_text(_VOC.format(text))
    if kind == "native":
        box = [20, 10, 180, 50]
        rows = ({"image": f"images/{t}.jpg", "plates": [{"text": t, "box": box}]} for t in texts)
        (root / "labels.jsonl").write_text("\n".join(map(json.dumps, rows)))
    elif kind == "CSV":
        lines = (f"images/{text}.jpg,{text},20,10,180,50\n" for text in texts)
        (root / "plates.csv").write_text("image_path,plate_text,x1,y1,x2,y2\n" + "".join(lines))
    elif kind == "COCO":
        content = {
            "images": [{"id": text, "file_name": f"{text}.jpg"} for text in texts],
            "annotations": [{"image_id": t, "bbox": [20, 10, 160, 40], "text": t} for t in texts],
        }
        (root / "coco.json").write_text(json.dumps(content))


def measure(root: Path, count: int) -> str:
    start = time.process_time()
    samples = read_labels(root)
    read = time.process_time()
    assert len(samples) == count and not check_samples(samples).problems
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{read - start:.1f} s | {time.process_time() - read:.1f} s | {peak:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    args = parser.parse_args()
    print("| Format | Reading | Checking | Peak memory |\n| --- | --- | --- | --- |")
    for kind in args.formats:
        with tempfile.TemporaryDirectory() as folder:
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write_set, Path(folder), kind, args.count).result()
            with ProcessPoolExecutor(1) as pool:
                print(f"| {kind} | {pool.submit(measure, Path(folder), args.count).result()} |")


if __name__ == "__main__":
    main()
