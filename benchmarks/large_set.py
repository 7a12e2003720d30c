"""Train on 100,000 labelled images: the time to the first step, and memory as steps go by."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from new_region import write_crops

_DRAWN, _REPORTS = 200, 4


def write_set(folder: Path, count: int) -> None:
    """Each image is a file and a text of its own. For speed, the files are links to a few."""
    write_crops(folder, _DRAWN, "cyrillic", None, 0)
    with (folder / "labels.jsonl").open("w") as labels:
        for i in range(count):
            os.link(folder / f"images/{i % _DRAWN}.jpg", folder / f"images/n{i}.jpg")
            row = {"image": f"images/n{i}.jpg", "plates": [{"text": f"AB{i:06}"}]}
            labels.write(json.dumps(row) + "\n")


def measure(folder: Path, began: float, steps: int) -> None:
    import keras

    import alpr_tf

    class Report(keras.callbacks.Callback):
        step = 0

        def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
            self.step += 1
            if self.step == 1 or self.step % (steps // _REPORTS) == 0:
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
                seconds, cpu = time.time() - began, time.process_time()
                print(f"step {self.step}: {seconds:.1f} s ({cpu:.1f} of CPU), peak {peak:.0f} MB")
            if self.step == steps:
                raise SystemExit

    alpr_tf.train(folder, "spotter", folder / "model", minutes=60, callbacks=[Report()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=100_000)
    parser.add_argument("--steps", type=int, default=320)
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        measure(Path(args.measure[0]), float(args.measure[1]), args.steps)
        return
    with tempfile.TemporaryDirectory() as scratch:
        write_set(Path(scratch), args.images)
        # A new process, so that starting Python and importing TensorFlow count.
        command = [sys.executable, *sys.argv, "--measure", scratch, str(time.time())]
        subprocess.run(command, check=True)


if __name__ == "__main__":
    main()
