"""Start-up, memory and throughput, on small and large inputs, from Python and the command line."""

import argparse
import itertools
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from alpr_tf import PlateReader
from alpr_tf.core.folders import find_inputs
from alpr_tf.core.geometry import box_corners
from alpr_tf.data.synth.paste import backdrop, paste
from alpr_tf.data.synth.plates import PlateRenderer

_COMMAND = [str(Path(sys.executable).with_name("alpr-tf")), "read", "--json"]
_SCENES = {
    "thumbnail, 1 plate": ((160, 120), 1),
    "1280 x 720, 1 plate": ((1280, 720), 1),
    "3840 x 2160, 1 plate": ((3840, 2160), 1),
    "3840 x 2160, 50 plates": ((3840, 2160), 50),
    "48 megapixels, 1 plate": ((8000, 6000), 1),
}


def command(*arguments: object) -> tuple[float, float, float]:
    """Seconds to the first result and to the last, and peak megabytes (Linux)."""
    start = time.perf_counter()
    with subprocess.Popen([*_COMMAND, *map(str, arguments)], stdout=subprocess.PIPE) as process:
        assert process.stdout
        process.stdout.readline()
        first, peak = time.perf_counter() - start, _peak_megabytes(process.pid)
        for i, _ in enumerate(process.stdout):
            peak = peak if i % 100 else max(peak, _peak_megabytes(process.pid))
    return first, time.perf_counter() - start, peak


def _peak_megabytes(pid: int) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024


def rendered(size: tuple[int, int], plates: int, file: Path) -> None:
    rng, renderer = random.Random(0), PlateRenderer()
    scene = cv2.resize(backdrop(rng, (320, 240)), size)
    width = max(80, size[0] // 16)
    for i in range(plates):
        piece = renderer.render(rng, 400).grey()
        x, y = size[0] * (i % 10 + 0.2) / 10, size[1] * (i // 10 + 0.3) / 5
        height = width * piece.pixels.shape[0] / piece.pixels.shape[1]
        paste(scene, piece, box_corners((x, y, x + width, y + height)))
    grain = np.random.default_rng(0).integers(0, 8, scene.shape, np.uint8)
    Image.fromarray(cv2.add(scene, grain)).convert("RGB").save(file, quality=88)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", help="a folder of photos, repeated to make large folders")
    photos = [os.path.abspath(item.path) for item in find_inputs([parser.parse_args().photos])]
    cv2.setNumThreads(1)
    reader = PlateReader()
    first = statistics.median(command(photos[0])[0] for _ in range(9))
    print(f"command start to first result: {first:.2f} s")
    with tempfile.TemporaryDirectory() as scratch:
        for name, (size, plates) in _SCENES.items():
            file = Path(scratch, "scene.jpg")
            rendered(size, plates, file)
            seconds = statistics.median(
                timeit.repeat(partial(reader.read, file), number=1, repeat=9)
            )
            first, _, peak = command(file)
            print(
                f"{name}: {len(reader.read(file))} found, Python {1000 * seconds:.1f} ms, "
                f"command {first:.2f} s and {peak:.0f} MB"
            )
        for count in (10, 10_000):
            folder = Path(scratch, str(count))
            folder.mkdir()
            for i, photo in zip(range(count), itertools.cycle(photos)):
                (folder / f"{i}{Path(photo).suffix}").symlink_to(photo)
            for threads in (1, 2):
                _, total, peak = command(folder, "--threads", threads)
                print(f"{count} files, {threads} thread(s): {total:.2f} s, {peak:.0f} MB")


if __name__ == "__main__":
    main()
