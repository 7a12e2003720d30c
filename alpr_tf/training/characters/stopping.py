"""The paper's Algorithm 1."""

import keras

PATIENCE = 100


class ErrorRateStopping(keras.callbacks.EarlyStopping):
    """Stop after `patience` epochs in a row with no better validation error rate.

    It follows the error rate and not the loss, and leaves the model with its best weights.
    """

    def __init__(self, patience: int = PATIENCE) -> None:
        super().__init__("val_accuracy", mode="max", patience=patience, restore_best_weights=True)
