"""Train one of the first paper's models. The same command resumes a run that was cut short.

`joint_vgg16` follows the paper's schedule from its ImageNet start. The others start at random.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import keras
from holdout import hold_out
from joint_steps import slim_optimizer, train_steps

from alpr_tf import create_model, save_preset
from alpr_tf.data.labels import read_labels
from alpr_tf.families.joint.optimizer import AOLP_STEPS, PAPER_STEPS
from alpr_tf.families.weights import assign_weights, read_weights
from alpr_tf.synth.fonts import Fonts

SLIM_STEPS = 14_000


def add_training_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", nargs="+", type=Path, help="labelled sets, or folders of them")
    parser.add_argument("--out", type=Path, required=True, help="a folder for runs and models")
    parser.add_argument("--steps", type=int, help="by default, the recipe's")
    parser.add_argument("--learning-rate", type=float, default=2e-3, help="a slim model's peak")
    parser.add_argument("--fonts", nargs="*", type=Path, default=[])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--bfloat16", action="store_true", help="mixed precision")


def train(
    name: str, args: argparse.Namespace, aolp: bool = False, start: Path | None = None
) -> Path:
    """Returns the folder of the trained model."""
    keras.config.set_dtype_policy("mixed_bfloat16" if args.bfloat16 else "float32")
    keras.utils.set_random_seed(args.seed)
    model = create_model(name, pretrained=False, backbone=start is None)
    if start:
        assign_weights(model, read_weights(start))
    if model.config.backbone == "vgg16":
        steps = args.steps or (AOLP_STEPS if aolp else PAPER_STEPS)
        model.config = replace(model.config, augment=aolp)
    else:
        steps = args.steps or SLIM_STEPS
        model.compile(slim_optimizer(model, steps, args.learning_rate), auto_scale_loss=False)
    samples, _ = hold_out([sample for data in args.data for sample in read_labels(data)])
    train_steps(model, samples, steps, args.out / f"{name}-run", Fonts(args.fonts), args.seed)
    keras.config.set_dtype_policy("float32")
    return save_preset(model, args.out / name, overwrite=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="joint_vgg16, joint_small, detector_small or two_stage_small")
    add_training_arguments(parser)
    parser.add_argument(
        "--aolp", action="store_true", help="the paper's 15,000 steps with affine augmentation"
    )
    parser.add_argument("--start", type=Path, help="a weights.npz to go on from")
    args = parser.parse_args()
    print(train(args.model, args, args.aolp, args.start))


if __name__ == "__main__":
    main()
