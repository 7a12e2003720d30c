"""How and Sahari's Table II, with its figures."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from characters_paper import PaperRecipe, fit_as_paper

from alpr_tf.core.files import atomic
from alpr_tf.data.chars74k import Examples
from alpr_tf.data.labels import Sample
from alpr_tf.evaluation.character_figures import (
    confusion_figure,
    curves_figure,
    misread_figure,
    png,
)
from alpr_tf.evaluation.characters import evaluate_characters
from alpr_tf.families.characters.config import CLASSIFIERS
from alpr_tf.inference.classifier import CharacterClassifier
from alpr_tf.training.saving import save_preset

PUBLISHED = {
    "mlp3": (99.97, 78.63),
    "mlp6": (99.89, 81.23),
    "cnn4": (99.69, 92.87),
    "cnn6": (99.91, 95.89),
}
"""The recognition rates that the paper prints: on its training set, and on its own test set."""

_COLUMNS = (
    *("Model", "Parameters", "Best epoch", "Train", "Validation", "Test"),
    *("Paper's train", "Paper's test"),
)


def reproduce(
    train: Examples,
    validation: Examples,
    test: Sequence[Sample],
    recipe: PaperRecipe,
    out: Path,
    names: Sequence[str] = CLASSIFIERS,
) -> str:
    """Train each model, and write its preset, the figures and the table, which is returned."""
    rows, histories, results = [_COLUMNS, ("---",) * len(_COLUMNS)], {}, {}
    for name in names:
        model, histories[name] = fit_as_paper(name, train, validation, recipe, out)
        folder = save_preset(model, out / name, overwrite=True).resolve()
        results[name] = evaluate_characters(CharacterClassifier(folder, runtime="keras"), test)
        curve = histories[name]["val_accuracy"]
        fitted = np.mean(model.predict(train[0], 512, verbose=0).argmax(axis=1) == train[1])
        rates = (100 * fitted, 100 * max(curve), results[name].accuracy, *PUBLISHED[name])
        epochs = f"{np.argmax(curve) + 1} of {len(curve)}"
        rows.append((name, f"{model.count_params():,}", epochs, *(f"{r:.2f}" for r in rates)))
    cap = f"at most {recipe.max_epochs} epochs" if recipe.max_epochs else "no cap on epochs"
    text = "".join(f"| {' | '.join(row)} |\n" for row in rows) + (
        f"\nPatience {recipe.patience}, {cap}, seed {recipe.seed}. The paper's figures are quoted,"
        f" and its test characters are not these {len(test)}.\n"
    )
    for file, content in {
        "table.md": text.encode(),
        "curves.png": png(curves_figure(histories)),
        "confusion.png": png(confusion_figure(results)),
        "misread.png": png(misread_figure(results)),
    }.items():
        with atomic(out / file) as draft:
            draft.write_bytes(content)
    return text
