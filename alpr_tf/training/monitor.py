"""Following a run: validation, waiting for input, TensorBoard logs and the progress bar."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf
from tqdm import tqdm

from alpr_tf.core.files import atomic
from alpr_tf.training.clock import Clock
from alpr_tf.training.history import HISTORY, read_history

_VALIDATIONS, _VALIDATION_SHARE = 10, 0.04
_LINE_SECONDS = 30


class Validation(keras.callbacks.Callback):
    """Adds `val_` logs to about ten epochs of a run, or to fewer if they take long."""

    def __init__(self, clock: Clock, dataset: Any) -> None:
        super().__init__()
        self._clock, self._dataset = clock, dataset
        self._done_at, self._took = clock.spent, 0.0

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        clock = self._clock
        pause = max(clock.seconds / _VALIDATIONS, self._took / _VALIDATION_SHARE)
        is_due = clock.spent - self._done_at > pause and clock.left > (
            2 * self._took or clock.reserved
        )
        if clock.cluster.share([is_due])[0] if clock.cluster else is_due:
            began = time.monotonic()
            scores = self.model.evaluate(self._dataset, verbose=0, return_dict=True)
            logs.update({f"val_{name}": value for name, value in scores.items()})
            # The first one is mostly compiling.
            self._took = (time.monotonic() - began) / (1 if self._took else 3)
            self._done_at = clock.elapsed()


class InputWait(keras.callbacks.Callback):
    """Logs `input_wait`: the share of the steps' time so far that went on waiting for batches."""

    def on_train_begin(self, logs: Any = None) -> None:
        step, self._waited, self._total = self.model.train_function, 0.0, 0.0
        self._is_compiled = False

        def timed_step(batches: Any) -> Any:
            began = time.monotonic()
            batch = next(batches)
            fetched = time.monotonic()
            logs = step([batch])
            if self._is_compiled:
                self._waited += fetched - began
                self._total += time.monotonic() - began
            self._is_compiled = True
            return logs

        self.model.train_function = timed_step

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        logs["input_wait"] = self._waited / (self._total or 1.0)


class Logbook(keras.callbacks.Callback):
    """Writes each epoch's logs for TensorBoard, and as a line of `history.jsonl`."""

    def __init__(self, clock: Clock, folder: Path) -> None:
        super().__init__()
        self._clock, self._folder = clock, folder

    def on_train_begin(self, logs: Any = None) -> None:
        kept = [row for row in read_history(self._folder) if row["step"] <= self._clock.steps]
        with atomic(self._folder / HISTORY) as draft:
            draft.write_text("".join(json.dumps(row) + "\n" for row in kept), "utf-8")
        self._writers = {
            name: tf.summary.create_file_writer(str(self._folder / name))
            for name in ("train", "validation")
        }

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        values = {name: float(value) for name, value in logs.items()}
        values["learning_rate"] = float(self.model.optimizer.learning_rate.numpy())
        for name, value in values.items():
            with self._writers["validation" if name.startswith("val_") else "train"].as_default():
                tf.summary.scalar(name.removeprefix("val_"), value, self._clock.steps)
        for writer in self._writers.values():
            writer.flush()
        row = {"step": self._clock.steps, "minutes": self._clock.spent / 60, **values}
        with (self._folder / HISTORY).open("a", encoding="utf-8") as file:
            file.write(json.dumps(row) + "\n")

    def on_train_end(self, logs: Any = None) -> None:
        for writer in self._writers.values():
            writer.close()


class Progress(keras.callbacks.Callback):
    """A bar on a terminal's standard error, and elsewhere a line twice a minute."""

    def __init__(self, clock: Clock) -> None:
        super().__init__()
        self._clock, self._said = clock, -float(_LINE_SECONDS)
        self._shown: dict[str, str] = {}

    def on_train_begin(self, logs: Any = None) -> None:
        layout = "{percentage:3.0f}%|{bar}| {desc}"
        self._bar = tqdm(total=1.0, bar_format=layout, leave=False, disable=None, file=sys.stderr)

    def _status(self) -> str:
        left = tqdm.format_interval(self._clock.left + self._clock.reserved)
        values = (f"{name} {value}" for name, value in self._shown.items())
        return ", ".join([f"{left} left", f"step {self._clock.steps}", *values])

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        if not self._bar.disable:
            self._bar.set_description_str(self._status(), refresh=False)
            self._bar.update(max(0.0, min(self._clock.progress, 0.9999) - self._bar.n))

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        shown = (name for name in logs if name == "loss" or name.endswith("accuracy"))
        self._shown |= {name: f"{logs[name]:.2f}" for name in shown}
        if self._bar.disable and self._clock.spent - self._said > _LINE_SECONDS:
            self._said = self._clock.spent
            print(self._status(), file=sys.stderr, flush=True)

    def on_train_end(self, logs: Any = None) -> None:
        self._bar.close()
