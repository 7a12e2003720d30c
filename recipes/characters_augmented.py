"""The shipped models' recipe: the paper's layers and optimiser, on rendered characters."""

import math
from dataclasses import dataclass, replace

import keras
import tensorflow as tf
from characters_paper import BATCH_SIZE

from alpr_tf.families.base import ZooModel
from alpr_tf.families.characters.batches import Batch, for_fit
from alpr_tf.families.characters.config import ClassifierConfig
from alpr_tf.families.characters.network import adadelta
from alpr_tf.families.loading import build_model
from alpr_tf.training.characters.stopping import ErrorRateStopping


@dataclass(frozen=True)
class AugmentedRecipe:
    """With this much data there is little to overfit, so dropout is far below the paper's."""

    epochs: int
    dropout: float = 0.1
    bfloat16: bool = False
    seed: int = 0


def fit_augmented(
    config: ClassifierConfig, train: Batch, validation: Batch, recipe: AugmentedRecipe
) -> ZooModel:
    """A float32 model at its best epoch. Adadelta's rate falls from 1 to 0 along a cosine."""
    keras.utils.set_random_seed(recipe.seed)
    policy = keras.config.dtype_policy()
    keras.config.set_dtype_policy("mixed_bfloat16" if recipe.bfloat16 else "float32")
    try:
        model = build_model(replace(config, pool_dropout=0.0, dense_dropout=recipe.dropout))
    finally:
        keras.config.set_dtype_policy(policy)
    steps = recipe.epochs * math.ceil(len(train[1]) / BATCH_SIZE)
    rate = keras.optimizers.schedules.CosineDecay(1.0, steps)
    model.compile(
        adadelta(rate), "categorical_crossentropy", metrics=["accuracy"], steps_per_execution=16
    )
    order = tf.data.Dataset.range(len(train[1])).shuffle(len(train[1])).batch(BATCH_SIZE)
    pixels, numbers = map(tf.constant, train)
    model.fit(
        for_fit(order.map(lambda i: (tf.gather(pixels, i), tf.gather(numbers, i))), config),
        validation_data=for_fit(tf.data.Dataset.from_tensor_slices(validation).batch(512), config),
        epochs=recipe.epochs,
        callbacks=[ErrorRateStopping()],
        verbose=2,
    )
    plain = build_model(config)
    plain.set_weights(model.get_weights())
    return plain
