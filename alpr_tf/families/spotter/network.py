"""`spotter`: a dense corner detector on the shrunken photo, then a two-row CTC reader."""

import shutil
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops

from alpr_tf.core.plate import Plate
from alpr_tf.core.presets import CONFIG, Preset
from alpr_tf.data.labels import Sample
from alpr_tf.families.base import TrainingDefaults, register_model
from alpr_tf.families.folders import temporary_preset, write_preset
from alpr_tf.families.graph import LiteSteps, PhotoGraph
from alpr_tf.families.lookalikes import give_head_start
from alpr_tf.families.plate_model import PlateModel
from alpr_tf.families.reading import ReadingOptions
from alpr_tf.families.spotter import exports, fine_tuning
from alpr_tf.families.spotter.calibration import calibrate
from alpr_tf.families.spotter.config import SpotterConfig
from alpr_tf.families.spotter.feed import SpotterFeed
from alpr_tf.families.spotter.halves import build_detector, build_reader
from alpr_tf.families.spotter.losses import (
    detector_losses,
    distillation_loss,
    gap_loss,
    part_loss,
    reader_losses,
)
from alpr_tf.families.spotter.runtime import open_spotting
from alpr_tf.families.spotter.text_layouts import layouts_allowing
from alpr_tf.io.images import load_image
from alpr_tf.layers.ctc import best_path
from alpr_tf.layers.fusion import PlateFusion
from alpr_tf.layers.resample import Regroup, RoIWarp, Shrink
from alpr_tf.pipelines.corpus import Corpus

_SCORE_WEIGHT, _CORNER_WEIGHT = 2.0, 4.0
_NO_START = "no-start"  # The file that a `.keras` file holds in place of a teacher.


@register_model
class Spotter(PlateModel):
    """Finds and reads plates in photos `(B, H, W, 1 or 3)` with values 0 to 255.

    Its outputs are padded to K = `max_plates`: `score (B, K)`, `corners (B, K, 4, 2)` as shares of
    the photo's size, `overflow (B,)`, and the reader's outputs for each, of which its corners are
    named `shifts`. `decode` turns them into plates.

    `fit` takes the batches of `load_dataset`: a dict with "photos" for the detector, "crops" for
    the reader, or both. Each half then learns from its own examples in the same step. A batch with
    the key "fine_tuning" leaves the batch normalisations' statistics as they are.
    """

    config_class = SpotterConfig
    feed_class = SpotterFeed
    # Training both halves slows the first step as much as it slows converting.
    training_defaults = TrainingDefaults(
        least_scored=100,
        curve_photos=256,
        cpu_bfloat16=True,
        conversion_cost={"reader": 3.9, "detector": 2.2},
    )
    export_formats = ("savedmodel", "litert", "onnx")
    text_knee: float | None = None
    _lost_its_teacher = False

    def __init__(self, config: SpotterConfig | None = None, **options: Any) -> None:
        config = config or SpotterConfig()
        detector, reader = build_detector(config), build_reader(config)
        photos = keras.Input((None, None, 1), name="photos")
        cells = detector(Shrink(config.detail, name="shrink")(photos))
        fusion = PlateFusion(config.max_plates, config.cell_threshold, name="fusion")
        score, corners, overflow = fusion(cells)
        reading = reader(RoIWarp(name="warp")(photos, corners))
        outputs = {"score": score, "corners": corners, "overflow": overflow}
        for key in sorted(reading.keys() - {"corners"}):
            outputs[key] = Regroup(config.max_plates, name=f"regroup_{key}")(reading[key])
        outputs["shifts"] = Regroup(config.max_plates, name="regroup_shifts")(reading["corners"])
        super().__init__(config, photos, outputs, **options)
        self.detector, self.reader = detector, reader
        names = ["score_loss", "corner_loss", "text_loss", "plate_loss", "plate_accuracy"]
        if config.part_and_gaps:
            names += ["part_loss", "gap_loss"]
        self.trackers = {name: keras.metrics.Mean(name=name) for name in names}

    @property
    def class_layer(self) -> Any:
        return self.reader.get_layer("characters")

    def start_new_classes(self, known: Any) -> None:
        wanted = set(self.config.alphabet)
        if wanted - set(known.alphabet) and wanted & set(known.alphabet):
            give_head_start(self.reader, known.alphabet, self.config.alphabet)

    def compile_default(self, pretrained: bool) -> None:
        if pretrained:
            self.compile(fine_tuning.fine_tuning_optimizer(fine_tuning.FIT_RATE))
        else:
            super().compile_default(pretrained)

    def compile(self, optimizer: Any = "rmsprop", *arguments: Any, **options: Any) -> None:
        if isinstance(optimizer, fine_tuning.FineTuningAdam):
            optimizer.slow_down(self.detector)
        super().compile(optimizer, *arguments, **options)

    def decode(self, predictions: Any, pixels: Any) -> list[list[Plate]]:
        """Each photo's plates. Unsure ones are cut from `pixels` and read again, as in `read`."""
        arrays = {name: np.asarray(values) for name, values in predictions.items()}
        images = [load_image(np.asarray(photo)) for photo in pixels]
        return open_spotting(self, ReadingOptions()).decode(arrays, images)

    def adapt_to(self, samples: Sequence[Sample]) -> None:
        """Drop the layouts of each script whose labels don't all fit them, and set the rates."""
        texts = [plate.text for sample in samples for plate in sample.plates if plate.text]
        if self.config.layouts:
            self.config = replace(self.config, layouts=layouts_allowing(self.config.layouts, texts))
        if isinstance(getattr(self, "optimizer", None), fine_tuning.FineTuningAdam):
            self.optimizer.is_small_set = len(texts) < fine_tuning.SMALL_SET

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "start":  # Also None is a choice, which stands.
            self._lost_its_teacher = False
        super().__setattr__(name, value)

    def teacher(self) -> Preset | None:
        """A model whose `.keras` file lacks its teacher takes itself, as it is now."""
        if self._lost_its_teacher:
            self.start = temporary_preset(partial(write_preset, self))
        return self.start

    def prepare_fine_tuning(self, corpus: Corpus) -> None:
        optimizer = fine_tuning.fine_tuning_optimizer(fine_tuning.TRAIN_RATE)
        optimizer.is_small_set = corpus.text_count < fine_tuning.SMALL_SET
        fine_tuning.freeze_for(corpus, self.detector, self.reader, optimizer.is_small_set)
        self.compile(optimizer)

    @staticmethod
    def calibrated(preset: Preset, samples: Iterable[Sample]) -> Preset:
        spotting = open_spotting(preset, ReadingOptions())
        weights = calibrate(spotting, samples, preset.config.calibration)
        return replace(preset, config=replace(preset.config, calibration=weights))

    def call(self, inputs: Any, training: bool | None = None, mask: Any = None) -> Any:
        if not isinstance(inputs, dict):
            return super().call(inputs, training=training)
        parts = {"photos": self.detector, "crops": self.reader}
        training = training and "fine_tuning" not in inputs
        return {k: part(inputs[k], training=training) for k, part in parts.items() if k in inputs}

    def train_step(self, *arguments: Any) -> Any:
        with warnings.catch_warnings():  # A batch may be for one half alone.
            warnings.filterwarnings("ignore", "Gradients do not exist")
            return super().train_step(*arguments)

    def compute_loss(
        self,
        x: Any = None,
        y: Any = None,
        y_pred: Any = None,
        sample_weight: Any = None,
        training: bool = True,
    ) -> Any:
        losses: dict[str, Any] = {}
        if "photos" in y_pred:
            score, corner = detector_losses(y_pred["photos"], y["outlines"], y["targets"])
            losses.update(score_loss=_SCORE_WEIGHT * score, corner_loss=_CORNER_WEIGHT * corner)
        if "crops" in y_pred:
            text, plate = reader_losses(y_pred["crops"], y, self.text_knee)
            if "teacher_logits" in y:
                text += distillation_loss(
                    y_pred["crops"]["text"], y["teacher_logits"], y["has_teacher"]
                )
            losses.update(text_loss=text, plate_loss=plate)
            read = best_path(y_pred["crops"]["text"])
            truth = ops.pad(y["text"], ((0, 0), (0, read.shape[1] - y["text"].shape[1])))
            right, counted = ops.all(read == truth, axis=1), truth[:, 0] > 0
            self.trackers["plate_accuracy"].update_state(
                ops.cast(right, "float32"), ops.cast(counted, "float32")
            )
            if self.config.part_and_gaps:
                losses["part_loss"] = part_loss(y_pred["crops"], y)
                losses["gap_loss"] = gap_loss(y_pred["crops"], y, right)
        for name, loss in losses.items():
            self.trackers[name].update_state(loss)
        return self.per_replica(sum(losses.values()))

    def save_assets(self, folder: str) -> None:
        """A `.keras` file holds the teacher's files, so that it fine-tunes alike anywhere."""
        if self.start is None and not self._lost_its_teacher:
            Path(folder, _NO_START).touch()
        elif self.start:
            files = (self.start.folder / CONFIG, self.start.weights, *self.start.graphs.values())
            if all(file.is_file() for file in files):
                for file in files:
                    shutil.copyfile(file, Path(folder, file.name))

    def compile_from_config(self, config: dict[str, Any]) -> None:
        """A model that was being fine-tuned had a teacher, which `load_assets` may then find."""
        super().compile_from_config(config)
        self._lost_its_teacher = isinstance(self.optimizer, fine_tuning.FineTuningAdam)

    def load_assets(self, folder: str) -> None:
        if Path(folder, CONFIG).is_file():
            self.start = temporary_preset(partial(shutil.copytree, folder, dirs_exist_ok=True))
        elif Path(folder, _NO_START).is_file():
            self.start = None

    def lite_networks(self) -> dict[str, keras.Model]:
        return {"detector": self.detector, "reader": self.reader}

    def to_litert(
        self, names: Sequence[str], samples: Sequence[Sample], pixels: Mapping[Sample, int] | None
    ) -> dict[str, bytes]:
        return exports.int8_graphs(self, names, samples, pixels)

    def lite_steps(self) -> LiteSteps:
        return exports.lite_steps(self)

    def photo_graph(self, xla: bool = False) -> PhotoGraph:
        return exports.photo_graph(self, xla)
