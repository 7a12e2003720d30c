"""The layers of `spotter`'s two networks."""

from typing import Any

import keras
from keras import layers, ops

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.resample import CROP_SIZE
from alpr_tf.families.spotter.config import SpotterConfig
from alpr_tf.layers.blocks import convolution, residual, stage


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
