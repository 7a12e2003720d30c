"""Each export of a classifier beside `classify`: encoded crops, one a call, on one thread."""

import argparse
import runpy
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime
import tensorflow as tf

import alpr_tf
from alpr_tf.exporters import FORMATS
from alpr_tf.exporters.onnx import run_onnx
from alpr_tf.exporters.savedmodel import Served
from alpr_tf.io.folders import find_inputs
from alpr_tf.io.images import load_image

_EXAMPLE = Path(__file__).parents[1] / "examples" / "read_litert.py"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="pictures of characters")
    parser.add_argument("--model", default="cnn6")
    args = parser.parse_args()
    crops = [Path(item.path).read_bytes() for item in find_inputs([args.folder])]
    classifier, options = alpr_tf.CharacterClassifier(args.model), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        paths = {name: alpr_tf.export(args.model, Path(scratch, name), name) for name in FORMATS}
        served = Served(paths["savedmodel"])
        session = onnxruntime.InferenceSession(paths["onnx"], options)
        lite, _ = runpy.run_path(str(_EXAMPLE))["load"](paths["litert"])

    def pixels(crop: bytes) -> np.ndarray:
        return load_image(crop, "RGB")[None]

    def best(scores: np.ndarray) -> str:
        return str(classifier.classes[scores.argmax()])

    ways = {
        "classify": lambda crop: classifier.classify(crop).label,
        "savedmodel": lambda crop: best(served(image_bytes=[crop])["probabilities"]),
        "litert": lambda crop: best(
            lite["classifier"](**lite["framing"](pixels=pixels(crop)))["logits"]
        ),
        "onnx": lambda crop: best(run_onnx(session, pixels(crop))["probabilities"]),
    }
    wanted = list(map(ways["classify"], crops))
    for name, classify in ways.items():
        same = 100 * np.mean([classify(c) == label for c, label in zip(crops, wanted, strict=True)])
        start = time.process_time()
        list(map(classify, crops))
        spent = 1000 * (time.process_time() - start) / len(crops)
        print(f"{name}: {same:.1f}% of {len(crops)} the same, {spent:.2f} ms of CPU each")


if __name__ == "__main__":
    main()
