"""Every interface's time and memory, on small and large rendered inputs. Linux only."""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import av
import cv2
import numpy as np
from PIL import Image

import alpr_tf
from alpr_tf.cli.terminal import table
from alpr_tf.core.geometry import box_corners
from alpr_tf.data.labels import Label, Sample, write_labels
from alpr_tf.synth.paste import backdrop, paste
from alpr_tf.synth.plates import PlateRenderer


class Case(NamedTuple):
    size: tuple[int, int]
    plates: int = 1
    files: int = 1


_CASES = {
    "160 x 120": Case((160, 120)),
    "3840 x 2160": Case((3840, 2160)),
    "3840 x 2160, 50 plates": Case((3840, 2160), plates=50),
    "48 megapixels": Case((8000, 6000)),
    "10 of 640 x 480": Case((640, 480), files=10),
    "10,000 of 640 x 480": Case((640, 480), files=10_000),
}
_DISTINCT, _FRAMES_A_SCENE = 50, 20
_INTERFACES = "python one-thread read classify redact evaluate track train savedmodel"


def scene(case: Case, rng: random.Random) -> tuple[np.ndarray, tuple[Label, ...]]:
    renderer, labels = PlateRenderer(), []
    pixels = cv2.resize(backdrop(rng, (320, 240)), case.size)
    width = max(80, case.size[0] // 16)
    for i in range(case.plates):
        piece = renderer.render(rng, 400).grey()
        x, y = case.size[0] * (i % 10 + 0.2) / 10, case.size[1] * (i // 10 + 0.3) / 5
        box = np.array([x, y, x + width, y + width * len(piece.pixels) / piece.pixels.shape[1]])
        paste(pixels, piece, box_corners(box))
        labels.append(Label(piece.label.text, box))
    grain = np.random.default_rng(0).integers(0, 8, pixels.shape, np.uint8)
    return cv2.add(pixels, grain), tuple(labels)


def write_case(case: Case, folder: Path) -> list[Path]:
    """A labelled set, and a video with a frame for each of its files."""
    (folder / "images").mkdir(parents=True)
    rng, samples = random.Random(0), []
    scenes = [scene(case, rng) for _ in range(min(case.files, _DISTINCT))]
    files = [folder / "images" / f"{i}.jpg" for i in range(case.files)]
    with av.open(folder / "video.mkv", "w") as video:
        stream = video.add_stream("libx264", 25, {"preset": "ultrafast"})
        stream.width, stream.height = case.size
        for i, file in enumerate(files):
            pixels, labels = scenes[i % _DISTINCT]
            samples.append(Sample(file, labels))
            if i < _DISTINCT:
                Image.fromarray(pixels).convert("RGB").save(file, quality=88)
            else:
                os.link(files[i % _DISTINCT], file)
            frame = scenes[i // _FRAMES_A_SCENE % len(scenes)][0]
            video.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "gray")))
        video.mux(stream.encode())
    write_labels(samples, folder)
    return files


def command(*arguments: object) -> str:
    """Its time from start to end, and its peak memory."""
    start, peak = time.perf_counter(), 0
    line = [sys.executable, "-m", "alpr_tf", *map(str, arguments)]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            rows = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak = max([peak, *(int(row.split()[1]) for row in rows if row.startswith("VmHWM"))])
            time.sleep(0.01)
    if process.returncode:
        return f"status {process.returncode}"
    return f"{time.perf_counter() - start:.2f} s, {peak / 1024:.0f} MB"


def call(work: Callable[[], Any], files: int) -> str:
    """Its median time, warm."""
    times = timeit.repeat(work, number=1, repeat=5 if files <= 10 else 1)
    return f"{1000 * statistics.median(times):,.1f} ms"


def savedmodel(folder: Path) -> Callable[[list[Path]], Any]:
    from alpr_tf.exporters.savedmodel import Served

    served = Served(alpr_tf.export("spotter", folder, max_plates=64))
    return lambda files: [
        served(image_bytes=np.array([file.read_bytes() for file in files[i : i + 16]], object))
        for i in range(0, len(files), 16)
    ]


def measure(case: Case, folder: Path, interfaces: list[str], serve: Any) -> list[str]:
    files, images, reader = write_case(case, folder), folder / "images", alpr_tf.PlateReader()
    ways: dict[str, Callable[[], str]] = {
        "python": lambda: call(lambda: list(reader.read_many(files)), case.files),
        "one-thread": lambda: command("read", images, "--threads", 1),
        "read": lambda: command("read", images),
        "classify": lambda: command("classify", images),
        "redact": lambda: command("redact", images, "--out", folder / "redacted"),
        "evaluate": lambda: command("evaluate", folder),
        "track": lambda: command("track", folder / "video.mkv"),
        "train": lambda: (
            command("train", folder, "--out", folder / "model", "--minutes", 1)
            if case.files > 1
            else ""
        ),
        "savedmodel": lambda: call(lambda: serve(files), case.files),
    }
    return [ways[name]() for name in interfaces]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    every = _INTERFACES.split()
    parser.add_argument("--interfaces", nargs="+", choices=every, default=every)
    parser.add_argument("--most-files", type=int, default=10_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        serve = savedmodel(Path(scratch, "served")) if "savedmodel" in args.interfaces else None
        rows = [
            [name, *measure(case, Path(scratch, str(i)), args.interfaces, serve)]
            for i, (name, case) in enumerate(_CASES.items())
            if case.files <= args.most_files
        ]
    print(table([["", *args.interfaces], *rows]))


if __name__ == "__main__":
    main()
