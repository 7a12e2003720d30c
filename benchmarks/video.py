"""Tracking and redaction: accuracy, speed, and memory over an hour of video."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import av
import cv2
from redaction_scores import score_redaction
from traffic import Traffic
from traffic_scores import score_traffic

import alpr_tf
from alpr_tf.data.labels import read_labels


def seconds_of(*arguments: object) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "alpr_tf", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def looped(source: Path, target: Path, seconds: float) -> None:
    """Repeat a video's packets, without encoding them again."""
    with av.open(source) as video, av.open(target, "w") as out:
        stream = video.streams.video[0]
        assert stream.duration and stream.time_base
        copy = out.add_stream_from_template(stream)
        for turn in range(1 + int(seconds / (stream.duration * stream.time_base))):
            video.seek(0)
            for packet in video.demux(stream):
                if packet.pts is not None and packet.dts is not None:
                    shift = turn * (stream.duration + 1)
                    packet.pts, packet.dts, packet.stream = (
                        packet.pts + shift,
                        packet.dts + shift,
                        copy,
                    )
                    out.mux(packet)


def memory(toll: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        looped(toll, Path(scratch, "hour.mkv"), 3600)
        minute = 5
        for count, event in enumerate(alpr_tf.track(Path(scratch, "hour.mkv")), 1):
            if event.last_seen > 60 * minute - 20:
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
                print(f"minute {minute}: {count} events, peak {peak:.0f} MB", flush=True)
                minute += 5


def traffic() -> None:
    for kind in ("progressive", "interlaced"):
        clips = (Traffic(seed, 25, interlaced=kind == "interlaced") for seed in range(100, 112))
        scores = (score_traffic(alpr_tf.Tracker(), clip) for clip in clips)
        print(f"rendered traffic, {kind}:", dict(sum(scores, Counter())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="the folder of development sets")
    parser.add_argument("--hour", action="store_true", help="only watch memory, over an hour")
    parser.add_argument("--traffic", action="store_true", help="only score rendered traffic")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    toll = args.dev / "toll.mp4"
    if args.hour:
        return memory(toll)
    if args.traffic:
        return traffic()
    print("toll.mp4:", [(event.text, event.confidence) for event in alpr_tf.track(toll)])
    with av.open(toll) as video, tempfile.TemporaryDirectory() as scratch:
        length = (video.duration or 0) / av.time_base
        print(f"track: {length / seconds_of('track', toll):.1f}x real time")
        print(f"redact: {length / seconds_of('redact', toll, '--out', scratch):.1f}x real time")
        with av.open(Path(scratch, toll.name)) as redacted:
            frames = (frame.to_ndarray(format="gray") for frame in redacted.decode(video=0))
            left = sum(len(result.plates) for result in alpr_tf.PlateReader().read_many(frames))
        print(f"plates read in the redacted video: {left}")
        seconds = seconds_of("redact", args.dev / "openalpr", "--out", Path(scratch, "photos"))
        print(f"redact openalpr: {seconds:.1f} s")
    traffic()
    redactor = alpr_tf.Redactor()
    for name in ("openalpr", "two-row"):
        scores = (score_redaction(redactor, sample) for sample in read_labels(args.dev / name))
        total = sum(scores, Counter[str]())
        print(f"redact {name}:", {key: total[key] for key in ("plates", "covered", "readable")})


if __name__ == "__main__":
    main()
