"""One stage of training: a time budget, a learning rate that follows the clock, and resuming."""

import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.errors import AlprError
from alpr_tf.core.files import atomic
from alpr_tf.data.labels import Sample
from alpr_tf.data.synth.fonts import Fonts
from alpr_tf.models.spotter import Spotter
from alpr_tf.models.weights import assign_weights, named_weights, read_weights, save_weights
from alpr_tf.pipelines.batches import training_batches
from alpr_tf.pipelines.corpus import Corpus

WEIGHTS, _CHECKPOINT = "weights.npz", "checkpoint.npz"


@dataclass(frozen=True)
class Stage:
    """The defaults suit two CPU cores."""

    minutes: float = 100.0
    photos: int = 6
    crops: int = 48
    learning_rate: float = 1.5e-3
    weight_decay: float = 0.05
    steps_per_epoch: int = 50
    seed: int = 0


class Clock(keras.callbacks.Callback):
    """Warms the learning rate up, holds it, takes it to zero by the deadline, and then stops.

    Each minute it writes a checkpoint that holds the optimiser and the time spent, from which a
    later run of the same stage goes on.
    """

    def __init__(self, stage: Stage, folder: Path) -> None:
        super().__init__()
        self.stage, self.folder, self.spent, self.steps = stage, folder, 0.0, 0
        self._tick: float | None = None
        self._saved = 0.0

    def _variables(self) -> dict[str, Any]:
        slots = {f"optimizer/{i}": v for i, v in enumerate(self.model.optimizer.variables)}
        return {**named_weights(self.model), **slots}

    def resume(self) -> None:
        file = self.folder / _CHECKPOINT
        if not file.exists():
            return
        arrays = read_weights(file)
        state = json.loads(str(arrays["state"]))
        if state["stage"] != asdict(self.stage):
            raise AlprError(f"{self.folder} holds a stage with other settings: {state['stage']}")
        self.spent = self._saved = state["spent"]
        self.steps = state["steps"]
        for name, variable in self._variables().items():
            variable.assign(arrays[name])

    @property
    def progress(self) -> float:
        return self.spent / (60 * self.stage.minutes)

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        warm = min(1.0, (self.steps + self.stage.steps_per_epoch) / 400)
        decay = min(1.0, max(0.003, (1 - self.progress) / 0.7))
        self.model.optimizer.learning_rate.assign(self.stage.learning_rate * warm * decay)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        now = time.monotonic()
        if self._tick is not None:  # The first epoch is mostly compiling.
            self.spent += now - self._tick
        self._tick, self.steps = now, self.steps + self.stage.steps_per_epoch
        self.model.stop_training = self.progress >= 1
        if self.model.stop_training or self.spent - self._saved > 60:
            self._saved = self.spent
            state = {"stage": asdict(self.stage), "spent": self.spent, "steps": self.steps}
            arrays = {name: variable.numpy() for name, variable in self._variables().items()}
            with atomic(self.folder / _CHECKPOINT) as draft:
                np.savez(draft, state=json.dumps(state), **arrays)
            save_weights(self.model, self.folder / WEIGHTS)


def run_stage(
    stage: Stage,
    samples: list[Sample],
    fonts: Fonts,
    folder: Path,
    start: Path | None = None,
    workers: int = 0,
) -> None:
    """Train on `samples` and rendered plates, from the weights file `start` or from scratch."""
    corpus = Corpus(samples, Alphabet(), fonts, cache_bytes=6 << 30)
    seed = stage.seed + int((folder / _CHECKPOINT).exists()) * time.time_ns() % 10**6
    batches = training_batches(corpus, stage.photos, stage.crops, seed)
    model = Spotter()
    if start:
        assign_weights(model, read_weights(start))
    optimizer = keras.optimizers.AdamW(
        stage.learning_rate, stage.weight_decay, beta_2=0.98, global_clipnorm=10.0
    )
    optimizer.exclude_from_weight_decay(var_names=["bias", "beta", "gamma"])
    optimizer.build(model.trainable_variables)
    model.compile(optimizer, auto_scale_loss=False)
    clock = Clock(stage, folder)
    clock.set_model(model)
    clock.resume()
    if clock.progress < 1:
        log = keras.callbacks.CSVLogger(folder / "log.csv", append=True)
        folder.mkdir(parents=True, exist_ok=True)
        model.fit(
            batches,
            epochs=10**6,
            steps_per_epoch=stage.steps_per_epoch,
            callbacks=[clock, log],
            shuffle=False,
            verbose=2,
        )
