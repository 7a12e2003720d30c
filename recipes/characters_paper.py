"""The paper's recipe: its data as it is, Adadelta in batches of 128, and its early stopping."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import keras
import numpy as np

from alpr_tf.core.errors import AlprError
from alpr_tf.core.files import atomic
from alpr_tf.data.chars74k import Examples
from alpr_tf.families.base import ZooModel
from alpr_tf.families.loading import build_model
from alpr_tf.families.registry import open_preset
from alpr_tf.families.weights import assign_weights, read_weights, save_weights
from alpr_tf.training.characters.stopping import PATIENCE, ErrorRateStopping

BATCH_SIZE = 128
CHARS74K_FRAMING = {"extent": 21.0, "widening": 1.0}
"""Its glyphs keep their shape, and their longer side is 21 pixels of the 28."""

History = dict[str, list[float]]


@dataclass(frozen=True)
class PaperRecipe:
    """The paper sets no limit on the epochs."""

    patience: int = PATIENCE
    max_epochs: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.patience < 1 or (self.max_epochs is not None and self.max_epochs < 1):
            raise AlprError("the patience and the cap on epochs must be at least 1")


def fit_as_paper(
    name: str, train: Examples, validation: Examples, recipe: PaperRecipe, folder: Path
) -> tuple[ZooModel, History]:
    """A model at its best epoch, and its history. One that `folder` holds is not trained again."""
    keras.utils.set_random_seed(recipe.seed)
    model = build_model(replace(open_preset(name).config, **CHARS74K_FRAMING))
    weights, log = folder / f"{name}.npz", folder / f"{name}.json"
    settings = asdict(recipe) | {"data": [int(part.sum()) for part in (*train, *validation)]}
    if log.exists():
        earlier = json.loads(log.read_text("utf-8"))
        if earlier["settings"] != settings:
            raise AlprError(f"{folder} holds {name} with other settings or data; choose a new one")
        assign_weights(model, read_weights(weights))
        return model, earlier["history"]
    model.compile_default(pretrained=False)
    one_hot = np.eye(len(model.config.classes), dtype=np.float32)
    history = model.fit(
        train[0],
        one_hot[train[1]],
        BATCH_SIZE,
        epochs=recipe.max_epochs or 10**6,
        validation_data=(validation[0], one_hot[validation[1]]),
        callbacks=[ErrorRateStopping(recipe.patience)],
        verbose=2,
    ).history
    save_weights(model, weights)
    with atomic(log) as draft:
        draft.write_text(json.dumps({"settings": settings, "history": history}), "utf-8")
    return model, history
