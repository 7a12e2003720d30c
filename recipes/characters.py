"""Train the shipped character classifiers on rendered characters, and write their presets.

Run it again to resume: the rendered set and each model's weights are kept in --work.
"""

import argparse
import random
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from characters_augmented import AugmentedRecipe, fit_augmented

from alpr_tf import CharacterClassifier, save_preset
from alpr_tf.core.alphabet import BACKGROUND
from alpr_tf.core.files import atomic
from alpr_tf.data.class_folders import class_of, read_class_folders
from alpr_tf.data.labels import read_labels, split
from alpr_tf.data.patches import background_patches
from alpr_tf.evaluation.characters import evaluate_characters
from alpr_tf.families.characters.batches import Batch, load_pictures, rendered_batch
from alpr_tf.families.characters.config import CLASSIFIERS, ClassifierConfig
from alpr_tf.families.characters.network import CLASS_LAYER
from alpr_tf.families.loading import build_model
from alpr_tf.families.registry import open_preset
from alpr_tf.families.weights import assign_weights, read_weights, save_weights
from alpr_tf.io.characters import frame_all
from alpr_tf.synth.characters import CharacterRenderer
from alpr_tf.synth.fonts import Fonts

RENDERED, _CHUNK = 320_000, 20_000
BACKGROUND_BIAS = 2.0
"""Added to that class's logit. On the validation set, it trades few characters for many patches."""
RECIPES = {
    "mlp3": AugmentedRecipe(epochs=4),
    "mlp6": AugmentedRecipe(epochs=4, dropout=0.03),
    "cnn4": AugmentedRecipe(epochs=2, bfloat16=True),
    "cnn6": AugmentedRecipe(epochs=3, bfloat16=True),
}


def kept(file: Path, make: Callable[[], Batch]) -> Batch:
    if not file.exists():
        with atomic(file) as draft:
            np.savez(draft, *make())
    with np.load(file) as archive:
        pixels, numbers = archive.values()
    return pixels, numbers


def examples(args: argparse.Namespace) -> tuple[Batch, Batch]:
    """Rendered characters to train on, and real ones to validate. Photos' patches join both."""
    config, (photos, held) = ClassifierConfig(), split(read_labels(args.scenes))

    @cache
    def patches() -> list[np.ndarray]:
        return list(background_patches(photos[::2], 24))

    def rendered(seed: int) -> Batch:
        is_last = seed == RENDERED // _CHUNK - 1
        renderer = CharacterRenderer(Fonts(args.fonts), patches(), flush=is_last)
        return rendered_batch(renderer, config, _CHUNK, random.Random(seed))

    def validation() -> Batch:
        real, others = read_class_folders(args.validation), list(background_patches(held[::2], 8))
        names = [*map(class_of, real), *[BACKGROUND] * len(others)]
        numbers = np.array([config.classes.index(name) for name in names])
        return frame_all(load_pictures(real) + others, config), numbers

    held_out = kept(args.work / "validation.npz", validation)
    chunks = [
        kept(args.work / f"rendered-{seed}.npz", partial(rendered, seed))
        for seed in range(RENDERED // _CHUNK)
    ]
    pixels, numbers = map(np.concatenate, zip(*chunks, strict=True))
    return (pixels, numbers), held_out


def package(name: str, weights: Path, out: Path, sets: list[Path]) -> None:
    shipped = open_preset(name)
    model = build_model(shipped.config)
    # Kernels rounded to about 10 bits score the same, and compress to a third.
    arrays = read_weights(weights)
    for key in (key for key in arrays if key.endswith("kernel")):
        step = 2 ** np.floor(np.log2(np.abs(arrays[key]).max() / 255))
        arrays[key] = np.round(arrays[key] / step) * step
    arrays[f"{CLASS_LAYER}/bias"][shipped.config.classes.index(BACKGROUND)] += BACKGROUND_BIAS
    assign_weights(model, arrays)
    classifier = CharacterClassifier(save_preset(model, out, overwrite=True).resolve())
    scores = {}
    for data in sets:
        accuracy = evaluate_characters(classifier, read_class_folders(data)).accuracy
        scores[data.name] = {"accuracy": round(accuracy, 1)}
    recipe = {"script": "recipes/characters.sh", "rendered": RENDERED, **asdict(RECIPES[name])}
    preset = replace(shipped, folder=out, recipe=recipe, scores=scores)
    preset.write_config()
    print(name, scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, help="photos with plate boxes, for the background")
    parser.add_argument("--validation", type=Path, required=True, help="real class folders")
    parser.add_argument("--fonts", nargs="*", type=Path, default=[])
    parser.add_argument("--models", nargs="+", choices=CLASSIFIERS, default=CLASSIFIERS)
    parser.add_argument("--score", nargs="*", type=Path, default=[], help="sets to score on")
    parser.add_argument("--work", type=Path, required=True, help="the presets land here too")
    args = parser.parse_args()
    for name in args.models:
        weights = args.work / f"{name}.npz"
        if not weights.exists():
            model = fit_augmented(open_preset(name).config, *examples(args), RECIPES[name])
            save_weights(model, weights)
        package(name, weights, args.work / name, args.score)


if __name__ == "__main__":
    main()
