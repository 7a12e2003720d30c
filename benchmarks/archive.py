"""The Beam pipeline beside `alpr-tf read`, each from its start to its exit, on as many cores."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from alpr_tf.io.folders import find_inputs


def timed(name: str, photos: int, *command: str | Path) -> tuple[float, float]:
    def clocks() -> tuple[float, float]:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), usage.ru_utime + usage.ru_stime

    start = clocks()
    subprocess.run([sys.executable, "-m", *command], check=True, capture_output=True)
    wall, cpu = (after - before for before, after in zip(start, clocks(), strict=True))
    print(f"{name}: {wall:.1f} s, {photos / wall:.0f} photos a second, {cpu:.1f} s of CPU")
    return wall, cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="photos, which are repeated")
    parser.add_argument("--photos", type=int, default=5000)
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        archive, out = Path(scratch, "archive"), Path(scratch, "out")
        archive.mkdir()
        files = [Path(item.path).resolve() for item in find_inputs([args.folder])]
        for i, file in enumerate(islice(cycle(files), args.photos)):
            (archive / f"{i}{file.suffix}").symlink_to(file)
        read = ("alpr_tf", "read", archive, "--json", f"--threads={args.cores}")
        workers = f"--direct_num_workers={args.cores}"
        beam = ("alpr_tf.inference.beam_pipeline", f"{archive}/*", "--out", out, workers)
        ours, theirs = timed("Beam", args.photos, *beam), timed("read", args.photos, *read)
        assert sum(f.read_bytes().count(b"\n") for f in out.glob("plates-*")) == args.photos
    wall, cpu = (100 * b / a for a, b in zip(ours, theirs, strict=True))
    print(f"Beam's throughput is {wall:.0f}% of read's, and {cpu:.0f}% by CPU time")


if __name__ == "__main__":
    main()
