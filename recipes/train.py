"""Run one stage of `spotter`'s recipe. The same command resumes a stage that was cut short."""

import argparse
from dataclasses import fields
from pathlib import Path

import keras
from holdout import hold_out
from stage import Stage, run_stage

from alpr_tf.data.labels import read_labels
from alpr_tf.families.registry import open_preset
from alpr_tf.synth.fonts import Fonts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", type=Path, help="labelled sets, or folders of them")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--model", default="spotter", help="the preset whose config it takes")
    parser.add_argument("--start", type=Path, help="a weights.npz to go on from")
    parser.add_argument("--teacher", help="a preset whose readings it is also to match")
    parser.add_argument("--fonts", nargs="*", type=Path, default=[])
    parser.add_argument("--workers", type=int, default=0, help="processes that make batches")
    parser.add_argument(
        "--bfloat16", action="store_true", help="mixed precision, for a GPU or a recent CPU"
    )
    for field in fields(Stage):
        flag = "--" + field.name.replace("_", "-")
        parser.add_argument(flag, type=type(field.default), default=field.default)
    args = parser.parse_args()
    if args.bfloat16:
        keras.config.set_dtype_policy("mixed_bfloat16")
    stage = Stage(**{field.name: getattr(args, field.name) for field in fields(Stage)})
    samples, _ = hold_out([sample for data in args.data for sample in read_labels(data)])
    config = open_preset(args.model).config
    teacher = open_preset(args.teacher) if args.teacher else None
    run_stage(
        stage, config, samples, Fonts(args.fonts), args.out, args.start, teacher, args.workers
    )


if __name__ == "__main__":
    main()
