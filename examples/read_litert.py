"""Use a LiteRT export without alpr_tf: python examples/read_litert.py spotter.tflite car.jpg

Unlike `alpr-tf read`, it never looks twice at a doubtful plate, nor at a tight crop as a whole.
"""

import json
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)


def plates(run: Any, about: dict[str, Any], grey: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Each plate's text and corners."""
    size, step = np.array(grey.shape[::-1]), about["size_step"]
    scale = min(2, (about["detail"] / grey.size**0.5) ** 0.5)
    small = step * np.maximum(1, np.round(size * scale / step)).astype(int)
    shrunk = cv2.resize(grey, small.tolist(), interpolation=cv2.INTER_AREA)
    found = run["fusion"](**run["detector"](pixels=shrunk[None, ..., None]))
    margin = np.array(about["crop_margin"])
    inside = (SQUARE + margin) / (1 + 2 * margin) * about["crop_size"] - 0.5
    for score, corners in zip(found["score"][0], found["corners"][0] * size, strict=True):
        if score < about["proposal_threshold"]:
            break
        to_crop = cv2.getPerspectiveTransform(*np.array([corners - 0.5, inside], np.float32))
        crop = cv2.warpPerspective(
            grey, to_crop, about["crop_size"], borderMode=cv2.BORDER_REPLICATE
        )
        crop = cv2.normalize(crop, crop, 0, 255, cv2.NORM_MINMAX)
        reading = run["reader"](pixels=crop[None, ..., None])
        path = reading["text"][0].argmax(axis=1)
        text = "".join(about["alphabet"][c - 1] for c, _ in groupby(path) if c)
        evidence = reading["plate"].item() + 2 * np.log(score / (1.0001 - score))
        if text and evidence > about["plate_threshold"]:
            yield text, corners


def load(model: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    lite = Interpreter(str(model))
    run = {name: lite.get_signature_runner(name) for name in lite.get_signature_list()}
    return run, json.loads(model.with_suffix(".json").read_text("utf-8"))


if __name__ == "__main__":
    model, photo = sys.argv[1:]
    run, about = load(Path(model))
    data: Any = np.fromfile(photo, np.uint8)
    if about["architecture"] == "classifier":
        pixels: Any = cv2.imdecode(data, cv2.IMREAD_COLOR_RGB)
        logits = run["classifier"](**run["framing"](pixels=pixels[None]))["logits"]
        print(about["classes"][logits.argmax()])
    else:
        pixels = cv2.imdecode(data, cv2.IMREAD_GRAYSCALE)
        for text, corners in plates(run, about, pixels):
            print(text, corners.round().astype(int).tolist())
