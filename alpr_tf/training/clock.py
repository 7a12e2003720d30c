"""Training by the clock: a learning rate that ends with the time, and checkpoints to resume."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np

from alpr_tf.core.errors import AlprError
from alpr_tf.core.files import atomic
from alpr_tf.families.weights import named_weights, read_weights
from alpr_tf.training.cluster import Cluster

CHECKPOINT = "checkpoint.npz"
SAVE_SECONDS = 30.0


class Clock(keras.callbacks.Callback):
    """Warms the learning rate up, holds it, takes it to zero by the deadline, and then stops.

    Twice a minute it writes a checkpoint that holds the optimiser and the time spent, from which
    a later run with the same `settings` goes on. The optimiser's own rate is the peak.

    Args:
        seconds: The time for all such runs together.
        began: When this run began to count, by `time.monotonic`. By default, after its first step.
        reserve: The seconds to leave over, given those that the first step took.
    """

    def __init__(
        self,
        model: keras.Model,
        folder: Path,
        settings: dict[str, Any],
        seconds: float,
        *,
        warm_up: int,
        began: float | None = None,
        reserve: Callable[[float], float] = lambda first_step: 0.0,
        cluster: Cluster | None = None,
    ) -> None:
        super().__init__()
        self.set_model(model)
        self.file, self.settings, self.seconds = folder / CHECKPOINT, settings, seconds
        self.spent, self.progress, self.steps, self.reserved = 0.0, 0.0, 0, 0.0
        self.cluster = cluster
        self._warm_up, self._tick, self._reserve = warm_up, began, reserve
        self._peak = float(model.optimizer.learning_rate.numpy())
        self._compiling_since: float | None = None
        self._resume()
        self._saved = self.spent

    @property
    def left(self) -> float:
        """Seconds of training to come."""
        return max(0.0, self.seconds - self.reserved - self.spent)

    @property
    def _is_chief(self) -> bool:
        return not self.cluster or self.cluster.is_chief

    def _variables(self) -> dict[str, Any]:
        slots = {f"optimizer/{i}": v for i, v in enumerate(self.model.optimizer.variables)}
        return {**named_weights(self.model), **slots}

    def _resume(self) -> None:
        variables, arrays = self._variables(), {}

        def read() -> dict[str, Any] | None:
            if not self.file.exists():
                return None
            arrays.update(read_weights(self.file))
            state = json.loads(str(arrays.pop("state")))
            if state["stage"] != self.settings or arrays.keys() != variables.keys():
                folder = self.file.parent
                raise AlprError(f"{folder} holds a stage with other settings: {state['stage']}")
            return dict(state)

        state = self.cluster.ask_chief(read) if self.cluster else read()
        if not state:
            return
        self.spent, self.steps = state["spent"], state["steps"]
        self.progress = state.get("progress", self.spent / self.seconds)
        values = [arrays.get(name, np.zeros(v.shape)) for name, v in variables.items()]
        if self.cluster and self.cluster.workers > 1:
            shared = self.cluster.share(np.concatenate(values, axis=None))
            values = np.split(shared, np.cumsum([value.size for value in values])[:-1])
        for variable, value in zip(variables.values(), values, strict=True):
            variable.assign(value.reshape(variable.shape).astype(variable.dtype))

    def on_train_begin(self, logs: Any = None) -> None:
        self._compiling_since = time.monotonic()

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        warm = min(1.0, max((self.steps + 1) / self._warm_up, 10 * self.progress))
        decay = min(1.0, max(0.003, (1 - self.progress) / 0.7))
        self.model.optimizer.learning_rate = self._peak * warm * decay

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        now = time.monotonic()
        passed, self._tick = now - (self._tick or now), now
        self.spent, self.steps = self.spent + passed, self.steps + 1
        if self._compiling_since is not None:
            self.reserved, passed = self._reserve(now - self._compiling_since), 0.0
            self._compiling_since = None
        # The rest of the schedule is spread over the time that is left, whatever was lost.
        share = passed / (passed + self.left) if self.left > 0 else 1.0
        self.progress = 1 - (1 - self.progress) * (1 - share)
        if self.cluster:
            times = self.cluster.share([self.spent, self.reserved, self.progress])
            self.spent, self.reserved, self.progress = times.tolist()
        if self.progress >= 1:
            self.model.stop_training = True
        elif self.spent - self._saved > SAVE_SECONDS:
            self.save()

    def on_train_end(self, logs: Any = None) -> None:
        self.progress = 1.0
        self.save()

    def save(self) -> None:
        self._saved = self.spent
        if self._is_chief:
            times = {"spent": self.spent, "steps": self.steps, "progress": self.progress}
            arrays = {name: variable.numpy() for name, variable in self._variables().items()}
            with atomic(self.file) as draft:
                np.savez(draft, state=json.dumps({"stage": self.settings, **times}), **arrays)

    def elapsed(self) -> float:
        """The seconds spent, with those since the last step."""
        return self.spent + (time.monotonic() - self._tick if self._tick else 0.0)
