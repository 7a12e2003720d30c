"""Accuracy and speed beside RapidOCR, in one run, on whole photos and equally many threads."""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import cv2
from peer import Peer

from alpr_tf import PlateReader, Result
from alpr_tf.cli.terminal import table
from alpr_tf.data.labels import Sample, read_labels
from alpr_tf.evaluation.metrics import score
from alpr_tf.families.spotter import reading as spotting
from alpr_tf.io.images import Photo

T = TypeVar("T")
_BLOCK, _PASSES = 24, 3


def timed(work: Callable[..., T], *arguments: Any) -> tuple[float, T]:
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def compare(samples: Sequence[Sample], reader: PlateReader, peer: Peer) -> None:
    """The readers take turns on blocks of photos, so that both meet the same machine load."""
    seconds: dict[str, float] = dict.fromkeys(("alpr-tf", "RapidOCR", "OpenCV, decoding only"), 0)
    ours, theirs = [], []
    for start in range(0, len(samples), _BLOCK):
        block = samples[start : start + _BLOCK]
        files = [sample.image for sample in block]
        for _ in range(_PASSES):
            spent, results = timed(list[Result], reader.read_many(files))
            seconds["alpr-tf"] += spent / _PASSES
        ours += [result.plates for result in results]
        for sample in block:
            spent, lines = timed(peer.lines, sample.image)
            seconds["RapidOCR"] += spent
            theirs.append(peer.plates(lines, sample))
            seconds["OpenCV, decoding only"] += timed(cv2.imread, sample.image)[0]
    our_scores, their_scores = (score(zip(samples, p, strict=True)) for p in (ours, theirs))
    rows = [["folded %", "alpr-tf", "RapidOCR"]]
    rows += [[n, f"{s.folded:.1f}", f"{their_scores[n].folded:.1f}"] for n, s in our_scores.items()]
    print(table(rows))
    for name, spent in seconds.items():
        print(f"{name}: {1000 * spent / len(samples):.2f} ms a photo")
    print(f"alpr-tf is {seconds['RapidOCR'] / seconds['alpr-tf']:.0f}x as fast as RapidOCR")


def two_against_one(samples: Sequence[Sample], model: str) -> None:
    """The whole folder on one thread and on two, in turns."""
    readers, seconds = [PlateReader(model, threads=n) for n in (1, 2)], [0.0, 0.0]
    for turn in range(4 * _PASSES):
        results = readers[turn % 2].read_many(sample.image for sample in samples)
        seconds[turn % 2] += timed(list[Result], results)[0]
    print(f"two threads are {seconds[0] / seconds[1]:.2f}x as fast as one")


def split_by_stage(samples: Sequence[Sample], model: str) -> None:
    reader, seconds = PlateReader(model, threads=1), Counter[str]()
    stages = {
        "decode": (Photo, "decode"),
        "shrink": (spotting, "shrink"),
        "detector": (reader.spotting, "detector"),
        "warp": (spotting, "crop_plate"),
        "reader": (reader.spotting, "reader"),
    }

    def clocked(name: str, work: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            spent, result = timed(work, *arguments)
            seconds[name] += spent  # type: ignore[assignment]
            return result

        return run

    originals = [(owner, key, getattr(owner, key)) for owner, key in stages.values()]
    for name, (owner, key, work) in zip(stages, originals, strict=True):
        setattr(owner, key, clocked(name, work))
    total, _ = timed(list, reader.read_many(sample.image for sample in samples))
    for original in originals:
        setattr(*original)
    parts = {**seconds, "the rest": total - seconds.total()}
    print("ms on one thread:", *(f"{n} {1000 * s / len(samples):.2f}" for n, s in parts.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", type=Path, help="labelled sets")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--model", default="spotter")
    args = parser.parse_args()
    cv2.setNumThreads(args.threads)
    reader, peer = PlateReader(args.model, threads=args.threads), Peer(args.threads)
    for data in args.data:
        samples = read_labels(data)
        reader.read(samples[0].image)
        peer.lines(samples[0].image)
        print(f"\n{data.name}: {len(samples)} photos, {args.threads} thread(s)")
        compare(samples, reader, peer)
        split_by_stage(samples, args.model)
        two_against_one(samples, args.model)


if __name__ == "__main__":
    main()
