"""Time loading a list of a million plates, and matching against it."""

import argparse
import random
import resource
import string
import tempfile
import time
from pathlib import Path

import numpy as np

from alpr_tf import Plate, WatchList

_ROWS = {
    "plain": "{a}{number}{b}\n",
    "csv": "Owner {row},{a}-{number} {b},flat {number}\n",
    "chinese": "京{a}{number}{b}\n",
    "egyptian": "{arabic} {number}\n",
}
_READINGS = 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=_ROWS)
    parser.add_argument("--count", type=int, default=1_000_000)
    args = parser.parse_args()
    rng = random.Random(0)
    pairs = [a + b for a in string.ascii_uppercase for b in string.ascii_uppercase]
    arabic = [" ".join(rng.choices("بجدرسصطعفقلمن", k=3)) for _ in pairs]

    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "list.csv"
        with file.open("w", encoding="utf-8") as out:
            out.write("name,plate,note\n" if args.kind == "csv" else "")
            for row in range(args.count):
                a, b = rng.choices(pairs, k=2)
                parts = {"number": rng.randrange(100, 1000), "arabic": rng.choice(arabic)}
                out.write(_ROWS[args.kind].format(row=row, a=a, b=b, **parts))
        start = time.process_time()
        watch = WatchList(file, settle=0)
        loaded = time.process_time()
        for _ in range(_READINGS):
            text = f"{rng.choice(pairs)}{rng.randrange(100, 1000)}{rng.choice(pairs)}"
            watch.match(Plate.at(np.zeros((4, 2)), text, 0.99))
        each = (time.process_time() - loaded) / _READINGS
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"load {loaded - start:.1f} s of CPU, peak {megabytes:.0f} MB, match {each * 1e3:.2f} ms")


if __name__ == "__main__":
    main()
