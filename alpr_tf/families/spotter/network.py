"""`spotter`: a dense corner detector on the shrunken photo, then a two-row CTC reader."""

import warnings
from typing import Any

import keras
from keras import layers, ops

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.resample import CROP_SIZE
from alpr_tf.families.base import ZooModel
from alpr_tf.families.lookalikes import give_head_start
from alpr_tf.families.spotter.config import SpotterConfig
from alpr_tf.families.spotter.losses import (
    detector_losses,
    gap_loss,
    lesson_loss,
    part_loss,
    reader_losses,
)
from alpr_tf.layers.blocks import convolution, residual, stage
from alpr_tf.layers.ctc import best_path
from alpr_tf.layers.fusion import PlateFusion
from alpr_tf.layers.resample import Regroup, RoIWarp, Shrink


def _head(x: Any, name: str, outputs: int, kernel: Any = 1, bias: float = 0.0) -> Any:
    """A linear output. Each has its own tensor, and so its own int8 range."""
    return layers.Conv2D(
        outputs,
        kernel,
        kernel_initializer=keras.initializers.RandomNormal(stddev=0.005),
        bias_initializer=keras.initializers.Constant(bias),
        dtype="float32",
        name=name,
    )(x)


def _stem(pixels: Any, block: int, filters: int, kernel: int) -> Any:
    """Fold `block` x `block` pixels into channels: int8 kernels are slow on a single channel."""
    x = layers.Rescaling(1 / 128, -1.0, name="centre")(pixels)
    return convolution(ops.space_to_depth(x, block), "stem", filters, kernel)


def build_detector(config: SpotterConfig) -> keras.Model:
    """Grey pixels `(B, H, W, 1)`, sides a multiple of 32, to a score and corners a cell."""
    pixels = keras.Input((None, None, 1), name="pixels")
    stem, *filters = config.detector_filters
    levels = [_stem(pixels, 4, stem, 2)]
    for stride, width, depth in zip((8, 16, 32), filters, (1, 2, 4), strict=True):
        levels.append(stage(levels[-1], f"stride{stride}", width, depth))
    x = levels[3]
    for name, finer in (("up16", levels[2]), ("up8", levels[1])):
        x = ops.depth_to_space(convolution(x, name, 4 * finer.shape[-1], 1), 2)
        x = convolution(layers.Add(name=f"{name}_sum")([x, finer]), f"{name}_mix", finer.shape[-1])
    x = convolution(x, "head", 64, 1)
    outputs = {
        "score": _head(x, "score", 1, bias=-4.0),
        "size": _head(x, "size", 2),
        "offsets": _head(x, "offsets", 8),
    }
    return keras.Model(pixels, outputs, name="detector")


def build_reader(config: SpotterConfig) -> keras.Model:
    """Crops `(N, 48, 160, 1)` to CTC logits `(N, 40, C)`, a plate logit and the plate's corners.

    The 40 steps are two rows of 20 in raster order. Each row sees the crop's full height. With
    `part_and_gaps` there are two more logits: `part (N, 1)`, that the text is not all there to
    read, and `gaps (N, 40)`, that the character which starts at a step starts a new group.
    """
    pixels = keras.Input((CROP_SIZE[1], CROP_SIZE[0], 1), name="pixels")
    stem, fine, coarse, width = config.reader_filters
    grid = stage(_stem(pixels, 2, stem, 3), "stride4", fine, config.reader_depths[0])
    grid = stage(grid, "stride8", coarse, config.reader_depths[1])
    _, height, columns, _ = grid.shape
    rows = [convolution(grid, f"row{i}", width, (height, 1), padding="valid") for i in (0, 1)]
    x = layers.Concatenate(axis=2, name="raster")(rows)
    for i, rate in enumerate((1, 2, 4, 8, 1)):
        x = residual(x, f"context{i}", (1, 3), dilation_rate=(1, rate))
    text = _head(x, "characters", Alphabet(config.alphabet).classes)
    whole = convolution(grid, "summary", 16, 1)
    whole = convolution(whole, "whole", 96, (height, columns), padding="valid")
    outputs = {
        "text": layers.Reshape((2 * columns, -1), dtype="float32", name="text")(text),
        "plate": layers.Flatten(dtype="float32", name="plate_flat")(_head(whole, "plate", 1)),
        "corners": layers.Flatten(dtype="float32", name="corners_flat")(_head(whole, "corners", 8)),
    }
    if config.part_and_gaps:
        at_a_step = layers.MaxPooling2D((1, 2 * columns), dtype="float32", name="part_highest")
        parts = [_head(whole, "part", 1, bias=-2.5), at_a_step(_head(x, "part_steps", 1))]
        flat = [layers.Flatten(dtype="float32")(part) for part in parts]
        outputs["part"] = layers.Add(dtype="float32", name="part_sum")(flat)
        outputs["gaps"] = layers.Flatten(dtype="float32", name="gaps_flat")(_head(x, "gaps", 1))
    return keras.Model(pixels, outputs, name="reader")


@keras.saving.register_keras_serializable("alpr_tf")
class FineTuningAdam(keras.optimizers.Adam):
    """Adam with ten times the rate for the characters' weights, where new ones have far to go."""

    _slow: tuple[frozenset[int], float] = (frozenset(), 1.0)

    def slow_down(self, variables: list[Any], factor: float) -> None:
        self._slow = frozenset(map(id, variables)), factor

    def build(self, variables: list[Any]) -> None:
        super().build(variables)
        slow, factor = self._slow
        self._factors = [
            10.0 if "characters" in v.path.split("/") else factor if id(v) in slow else 1.0
            for v in variables
        ]

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        factor = self._factors[self._get_variable_index(variable)]
        super().update_step(gradient, variable, learning_rate * factor)


def fine_tuning_optimizer(learning_rate: float) -> FineTuningAdam:
    return FineTuningAdam(learning_rate, beta_2=0.98, global_clipnorm=10.0)


@keras.saving.register_keras_serializable("alpr_tf")
class Spotter(ZooModel):
    """Finds and reads plates in grey photos `(B, H, W, 1)` with values 0 to 255.

    Its outputs are padded to K = `max_plates`: `score (B, K)`, `corners (B, K, 4, 2)` as shares of
    the photo's size, `text (B, K, 40, C)` and `plate (B, K, 1)` logits, and `overflow (B,)`.

    `fit` takes the batches of `load_dataset`: a dict with "photos" for the detector, "crops" for
    the reader, or both. Each half then learns from its own examples in the same step. A batch with
    the key "fine_tuning" leaves the batch normalisations' statistics as they are.
    """

    config_class = SpotterConfig
    text_knee: float | None = None

    def __init__(self, config: SpotterConfig | None = None, name: str = "spotter", **options: Any):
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
        super().__init__(photos, outputs, name=name, **options)
        self.input_spec = None
        self.config, self.detector, self.reader = config, detector, reader
        names = ["score_loss", "corner_loss", "text_loss", "plate_loss", "plate_accuracy"]
        if config.part_and_gaps:
            names += ["part_loss", "gap_loss"]
        self.trackers = {name: keras.metrics.Mean(name=name) for name in names}

    @property
    def class_layer(self) -> Any:
        return self.reader.get_layer("characters")

    def compile_default(self, pretrained: bool) -> None:
        """Also gives the characters that `start` lacks their first weights."""
        known, alphabet = self.start.config.alphabet if self.start else "", self.config.alphabet
        if set(alphabet) - set(known) and set(alphabet) & set(known):
            give_head_start(self.reader, known, alphabet)
        if pretrained:
            self.compile(fine_tuning_optimizer(1e-4))
        else:
            super().compile_default(pretrained)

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
            losses.update(score_loss=2 * score, corner_loss=4 * corner)
        if "crops" in y_pred:
            text, plate = reader_losses(y_pred["crops"], y, self.text_knee)
            if "lesson" in y:
                text += lesson_loss(y_pred["crops"]["text"], y["lesson"], y["has_lesson"])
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
