"""Each export of a `spotter` model beside `read`: the same texts, accuracy and time.

Every runtime gets equally many threads, and they take turns on blocks of photos.
"""

import argparse
import runpy
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import tensorflow as tf

import alpr_tf
from alpr_tf.cli.terminal import table
from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.plate import Plate
from alpr_tf.data.labels import read_labels
from alpr_tf.evaluation.metrics import ALL, score
from alpr_tf.exporters import FORMATS
from alpr_tf.exporters.checks import as_plates
from alpr_tf.exporters.onnx import run_onnx
from alpr_tf.exporters.savedmodel import Served, served_plates
from alpr_tf.io.images import load_image

Read = Callable[[Sequence[bytes]], list[list[Plate]]]
_BLOCK, _SURE = 16, 0.5
_EXAMPLE = Path(__file__).parents[1] / "examples" / "read_litert.py"


def savedmodel(folder: Path, threads: int) -> Read:
    """A block is one request."""
    limits = {"intra_op_parallelism_threads": 1, "inter_op_parallelism_threads": threads}
    served = Served(folder, tf.compat.v1.ConfigProto(use_per_session_threads=True, **limits))

    def read(photos: Sequence[bytes]) -> list[list[Plate]]:
        outputs = served(image_bytes=np.array(photos, object))
        return [served_plates(outputs, i) for i in range(len(photos))]

    return read


def onnx(file: Path, threads: int) -> Read:
    options, pool = onnxruntime.SessionOptions(), ThreadPoolExecutor(threads)
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(file, options)
    spell = Alphabet(session.get_modelmeta().custom_metadata_map["alphabet"]).decode

    def read(photo: bytes) -> list[Plate]:
        rows = run_onnx(session, load_image(photo)[..., None])
        return as_plates(list(map(spell, rows["classes"])), rows)

    return lambda photos: list(pool.map(read, photos))


def litert(file: Path, threads: int) -> Read:
    """The example, which has one thread and gives no confidence."""
    example = runpy.run_path(str(_EXAMPLE))
    loaded = example["load"](file)
    return lambda photos: [
        [Plate.at(at, text, 1.0) for text, at in example["plates"](*loaded, load_image(photo))]
        for photo in photos
    ]


def compare(data: Path, readers: dict[str, Read]) -> None:
    samples = read_labels(data)
    photos = [sample.image.read_bytes() for sample in samples]
    blocks = [photos[start : start + _BLOCK] for start in range(0, len(photos), _BLOCK)]
    plates = {name: [p for block in blocks for p in read(block)] for name, read in readers.items()}
    seconds = {name: np.zeros(2) for name in readers}
    for block in blocks:
        for name, read in readers.items():
            start = time.perf_counter(), time.process_time()
            read(block)
            seconds[name] += np.subtract((time.perf_counter(), time.process_time()), start)
    rows = [["", "same %", "sure same %", "folded %", "ms", "x read", "CPU ms", "x read"]]
    for name, found in plates.items():
        pairs = list(zip(found, plates["read"], strict=True))
        same = [sorted(p.text for p in a) == sorted(p.text for p in b) for a, b in pairs]
        sure = [p.text in {q.text for q in a} for a, b in pairs for p in b if p.confidence > _SURE]
        folded = score(zip(samples, found, strict=True))[ALL].folded
        times = np.stack([1000 * seconds[name] / len(photos), seconds[name] / seconds["read"]], 1)
        values = 100 * np.mean(same), 100 * np.mean(sure), folded, *times.ravel()
        rows.append([name, *(f"{value:.1f}" for value in values)])
    print(table(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a labelled set")
    parser.add_argument("--threads", type=int, nargs="+", default=[1])
    parser.add_argument("--formats", choices=FORMATS, nargs="+", default=FORMATS)
    parser.add_argument("--model", default="spotter")
    args = parser.parse_args()
    runtimes = {"savedmodel": savedmodel, "litert": litert, "onnx": onnx}
    with tempfile.TemporaryDirectory() as scratch:
        paths = {}
        for format in args.formats:
            start = time.perf_counter()
            paths[format] = alpr_tf.export(args.model, Path(scratch, format), format)
            print(f"{format}: exported in {time.perf_counter() - start:.0f} s")
        for threads in args.threads:
            print(f"\n{args.data.name}, {threads} thread(s)")
            readers = {name: runtimes[name](path, threads) for name, path in paths.items()}
            compare(args.data, {"read": command(args.model, threads), **readers})


def command(model: str, threads: int) -> Read:
    reader = alpr_tf.PlateReader(model, threads=threads)
    return lambda photos: [result.plates for result in reader.read_many(photos)]


if __name__ == "__main__":
    main()
