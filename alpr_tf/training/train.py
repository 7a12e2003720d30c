"""`train`: from labelled photos and a start to a scored preset, within a number of minutes."""

import json
import sys
import time
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import keras

from alpr_tf.core.presets import CONFIG, SHIPPED, ModelName, Preset
from alpr_tf.data.labels import Sample
from alpr_tf.families.base import ZooModel
from alpr_tf.families.folders import temporary_preset, write_preset
from alpr_tf.families.registry import open_model, open_preset
from alpr_tf.layers.precision import computing_in
from alpr_tf.pipelines.sources import Data, Place, read_data
from alpr_tf.training.character_task import CharacterTask
from alpr_tf.training.clock import CHECKPOINT, Clock
from alpr_tf.training.cluster import Cluster, best_precision
from alpr_tf.training.history import draw_curves, read_history
from alpr_tf.training.monitor import InputWait, Logbook, Progress, Validation
from alpr_tf.training.options import (
    DEFAULT_MINUTES,
    Options,
    Outcome,
    Recipe,
    Scores,
    Settings,
    is_worse,
)
from alpr_tf.training.plate_task import PlateTask
from alpr_tf.training.task import Task, until
from alpr_tf.training.workspace import Workspace

_STEPS_PER_EPOCH, _WARM_UP = 25, 30
_SCORING_SHARE, _CALIBRATION_SHARE = 0.02, 0.015
_GLANCE_SECONDS, _EXIT_SECONDS = 0.5, 4
_SAVING_COST = 0.8  # As `TrainingDefaults.conversion_cost`, for a model with nothing to convert.
_SCORING_MARGIN = 1.3


def train(
    data: Data,
    start: ModelName,
    out: Place,
    *,
    minutes: float = DEFAULT_MINUTES,
    seed: int = 0,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    fonts: Sequence[Place] = (),
    precision: str = "auto",
    workers: int | None = None,
    backbone: Place | bool = True,
    callbacks: Sequence[keras.callbacks.Callback] = (),
    verbose: bool = True,
) -> Outcome:
    """Train a model on your data, and write it as a preset. The same call resumes a killed run.

    Args:
        data: A labelled set, or a list of sets or samples. A classifier takes one folder a class.
        start: The model to start from: a name, a folder or a `.keras` file.
        out: A new or empty folder. If training makes the model worse, it gets the start.
        minutes: The time for everything: checking, training, int8 conversion and scoring.
        seed: Fixes new weights and the augmentation.
        batch_size: Examples in each replica's batch. By default, the model's own number.
        learning_rate: The peak rate. By default, the model's own.
        fonts: More font files or folders for the rendered plates.
        precision: "float32", "bfloat16" or "float16". "auto" mixes precision where it is faster.
        workers: Processes that make batches, on Linux. By default, some if there is a GPU.
        backbone: As for `create_model`.
        callbacks: More Keras callbacks. An epoch is 25 steps, and only some have `val_` logs.
        verbose: Whether to report progress on standard error.
    """
    options = Options(minutes, seed, batch_size, learning_rate, fonts, precision, workers, backbone)
    return run(data, start, Path(out), options, time.monotonic(), callbacks, verbose)


def run(
    data: Data,
    start: ModelName,
    out: Path,
    options: Options,
    began: float,
    callbacks: Sequence[keras.callbacks.Callback] = (),
    verbose: bool = True,
) -> Outcome:
    """`train`, whose minutes began at `began` by `time.monotonic`."""
    opened = open_model(start)
    if isinstance(opened, Preset):
        preset = opened
    else:
        preset = temporary_preset(partial(write_preset, opened))
    samples = read_data(data, preset.config)
    workspace, cluster = Workspace(out, _settings(preset, samples, options)), Cluster()
    with cluster.watching():
        cluster.check_equal(workspace.settings)
        recipe = cluster.ask_chief(lambda: workspace.finished(options.minutes))
        if recipe and verbose:
            _say(f"{out} holds this run already, and it has ended")
        if not recipe:
            task_class = CharacterTask if preset.config.is_classifier else PlateTask
            task = task_class(preset, samples, options)
            recipe = _Run(task, workspace, cluster, began, verbose and cluster.is_chief)(callbacks)
    fields = ("photos", "before", "after", "kept_start", "steps")
    return Outcome(out, **{name: recipe[name] for name in fields})


def _settings(start: Preset, samples: list[Sample], options: Options) -> Settings:
    """What makes two runs the same, wherever their files lie. It gives no path or plate away."""
    labels = 0
    for sample in samples:
        plates = [(p.text, None if p.box is None else p.box.tobytes()) for p in sample.plates]
        labels = zlib.crc32(ascii((sample.image.name, plates)).encode(), labels)
    weights = start.weights.read_bytes() if start.is_trained else b""
    return {
        "start": zlib.crc32(weights + _stored_config(start).encode()),
        "data": labels,
        "seed": options.seed,
        "batch size": options.batch_size,
        "learning rate": options.learning_rate,
    }


def _stored_config(start: Preset) -> str:
    """The config's `repr`, without the fields that were added after its folder was written."""
    values = asdict(start.config)
    if (file := start.folder / CONFIG).is_file():
        stored = json.loads(file.read_text("utf-8-sig"))["config"]
        values = {name: value for name, value in values.items() if name in stored}
    fields = ", ".join(f"{name}={value!a}" for name, value in values.items())
    return f"{type(start.config).__name__}({fields})"


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@dataclass
class _Run:
    task: Task
    workspace: Workspace
    cluster: Cluster
    began: float
    verbose: bool

    def __call__(self, callbacks: Sequence[keras.callbacks.Callback]) -> Recipe:
        """Train, and return the finished preset's recipe."""
        task, options = self.task, self.task.options
        self._seconds = 60 * options.minutes
        self._say(f"{len(task.training)} photos to train on, {len(task.validation)} to validate on")
        if task.new_classes:
            self._say(f"new to the model: {' '.join(task.new_classes)}")
        checkpoint = self.workspace.scratch / CHECKPOINT
        # A resumed run must not see the first run's batches again.
        seed = options.seed + self.cluster.ask_chief(
            lambda: checkpoint.stat().st_mtime_ns % 10**9 + 1 if checkpoint.exists() else 0
        )
        with task.feeding(self.cluster, seed):
            building = time.monotonic()
            model = self._model()
            datasets = task.datasets(model, seed)
            self._building = time.monotonic() - building
            self.cluster.ask_chief(self._score_start)
            self.cluster.ask_chief(self.workspace.claim)
            clock = Clock(
                model,
                self.workspace.scratch,
                self.workspace.settings,
                self._seconds,
                warm_up=_WARM_UP,
                began=self.began,
                reserve=lambda first_step: self._reserve(model, first_step),
                cluster=self.cluster,
            )
            if clock.steps:
                self._say(f"resuming at step {clock.steps}, after {clock.spent / 60:.1f} minutes")
            if clock.progress < 1:
                self._fit(model, *datasets, clock, callbacks)
        recipe: Recipe = self.cluster.ask_chief(lambda: self._finish(model, clock))
        return recipe

    def _say(self, message: str) -> None:
        if self.verbose:
            _say(message)

    def _model(self) -> ZooModel:
        options, precision = self.task.options, self.task.options.precision
        if precision == "auto":
            precision = best_precision(self.task.model_class.training_defaults.cpu_bfloat16)
        keras.utils.set_random_seed(options.seed)
        with self.cluster.strategy.scope(), computing_in(precision):
            model = self.task.model()
            if options.learning_rate:
                model.optimizer.learning_rate = options.learning_rate
            model.optimizer.build(model.trainable_variables)
        return model

    def _score(self, preset: Preset, seconds: float) -> tuple[int, Scores]:
        """On as many validation photos as the seconds allow."""
        least = self.task.model_class.training_defaults.least_scored
        return self.task.score(preset, until(seconds, self.task.validation, least))

    def _score_start(self) -> None:
        """A glance, so that training starts soon. It tells how many photos to score at the end."""
        self._before = None
        if self.task.start.is_trained:
            began = time.monotonic()
            photos, scores = self._before = self._score(self.task.start, _GLANCE_SECONDS)
            each = (time.monotonic() - began) / photos
            affordable = int(_SCORING_SHARE * self._seconds / each)
            self._photos = min(max(photos, affordable), len(self.task.validation))
            models_to_score = 2 if self._photos > photos else 1
            self._scoring = each * self._photos * models_to_score
            shown = ", ".join(f"{name} {value:.1f}" for name, value in scores.items())
            self._say(f"before, on {photos} photos: {shown}")

    def _reserve(self, model: ZooModel, first_step: float) -> float:
        """The seconds that `_finish` will take, judged by this machine's pace so far."""
        if not self.cluster.is_chief:
            return 0.0
        costs = model.training_defaults.conversion_cost
        trained = [name for name, network in model.lite_networks().items() if network.trainable]
        cost = max((costs[name] for name in trained), default=_SAVING_COST)
        converting = cost * (self._building + first_step)
        scoring = self._scoring if self._before else first_step + _SCORING_SHARE * self._seconds
        return (
            converting
            + _SCORING_MARGIN * scoring
            + _CALIBRATION_SHARE * self._seconds
            + _EXIT_SECONDS
        )

    def _compare(self, trained: Preset) -> tuple[int, Scores | None, Scores]:
        """A number of photos, and the start's and the trained model's scores on them."""
        if not self._before:
            photos, after = self._score(trained, _SCORING_SHARE * self._seconds)
            return photos, None, after
        (photos, before), chosen = self._before, self.task.validation[: self._photos]
        if len(chosen) > photos:
            photos, before = self.task.score(self.task.start, chosen)
        return photos, before, self.task.score(trained, chosen)[1]

    def _fit(
        self,
        model: ZooModel,
        training: Any,
        validation: Any,
        clock: Clock,
        own: Sequence[keras.callbacks.Callback],
    ) -> None:
        callbacks = [clock, InputWait()]
        if validation is not None:
            callbacks.append(Validation(clock, validation))
        if self.cluster.is_chief:
            callbacks.append(Logbook(clock, self.workspace.logs))
        if self.verbose:
            callbacks.append(Progress(clock))
        model.fit(
            training,
            epochs=sys.maxsize,
            steps_per_epoch=_STEPS_PER_EPOCH,
            callbacks=[*callbacks, *own],
            shuffle=False,
            verbose=0,
        )

    def _finish(self, model: ZooModel, clock: Clock) -> Recipe:
        task, workspace = self.task, self.workspace
        self._say("converting to int8 and scoring" if model.config.graphs else "scoring")
        draft = workspace.new_draft()
        write_preset(model, draft, task.training, task.pixels)
        trained = task.calibrated(open_preset(draft), _CALIBRATION_SHARE * self._seconds)
        trained.write_config()
        photos, before, after = self._compare(trained)
        kept_start = bool(before and is_worse(after, before))
        draw_curves(read_history(workspace.logs), workspace.folder / "curve.png")
        if kept_start:
            workspace.set_aside(trained)
        start = task.start.folder
        recipe: Recipe = {
            "from": start.name if start.parent == SHIPPED else "a trained model",
            "minutes": task.options.minutes,
            "settings": workspace.settings,
            "steps": clock.steps,
            "photos": photos,
            "before": before,
            "after": after,
            "kept_start": kept_start,
        }
        workspace.publish(
            task.start if kept_start else trained,
            description=task.start.description if kept_start else f"Trained from {recipe['from']}",
            recipe=recipe,
            scores={"validation": before if kept_start else after},
        )
        if (spent := clock.elapsed()) > self._seconds:
            self._say(f"this took {spent / 60:.1f} minutes, more than it was given")
        return recipe
