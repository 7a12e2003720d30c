"""What lies below the first paper's heads: VGG-16, its slim stand-in, and the baseline's CRNN."""

import os
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from alpr_tf.core.errors import PresetError
from alpr_tf.families.joint.config import JointConfig
from alpr_tf.layers.blocks import convolution, residual, stage

IMAGENET_START, _IMAGENET_FILE = "timm/vgg16.tv_in1k", "model.safetensors"
VGG_PREFIX = "vgg"
CRNN_SIZE = (160, 32)
_VGG16 = ((64, 64), (128, 128), (256, 256, 256), (512, 512, 512), (512, 512, 512))
_POOLED_BLOCKS, _FROZEN_LAYERS = 2, 4
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def build_backbone(config: JointConfig) -> keras.Model:
    """Pixels from 0 to 255, with sides a multiple of 16, to features at a stride of 4."""
    pixels = keras.Input((None, None, config.channels), name="pixels")
    build = {"vgg16": _vgg16, "slim": _slim}[config.backbone]
    return keras.Model(pixels, build(pixels, config.backbone_filters), name="backbone")


def _vgg16(pixels: Any, widths: tuple[int, ...]) -> Any:
    """All 13 convolutions and the first 2 poolings. `widths` may narrow the five blocks."""
    scale, offset = (1 / 255 / _DEVIATION).tolist(), (-_MEAN / _DEVIATION).tolist()
    x = layers.Rescaling(scale, offset, name="centre")(pixels)
    for block, convolutions in enumerate(_VGG16):
        for i, filters in enumerate(convolutions):
            x = layers.Conv2D(
                widths[block] if widths else filters,
                3,
                padding="same",
                activation="relu",
                kernel_initializer="he_normal",
                name=f"{VGG_PREFIX}{block + 1}_{i + 1}",
            )(x)
        if block < _POOLED_BLOCKS:
            x = layers.MaxPooling2D(2, name=f"pool{block + 1}")(x)
    return x


def _vgg_layers(backbone: keras.Model) -> list[Any]:
    return [layer for layer in backbone.layers if layer.name.startswith(VGG_PREFIX)]


def freeze_early_layers(backbone: keras.Model) -> None:
    """VGG-16's first four convolutions keep their ImageNet weights."""
    for layer in _vgg_layers(backbone)[:_FROZEN_LAYERS]:
        layer.trainable = False


def _fine(pixels: Any, stem: int, filters: int) -> Any:
    x = ops.space_to_depth(layers.Rescaling(1 / 128, -1.0, name="centre")(pixels), 2)
    return stage(convolution(x, "stem", stem), "stride4", filters, 2)


def _slim(pixels: Any, widths: tuple[int, ...]) -> Any:
    """VGG-16 gets its wide view from depth. This gets it from a cheaper, coarser branch."""
    stem, fine, middle, coarse = widths
    levels = [_fine(pixels, stem, fine)]
    levels.append(stage(levels[0], "stride8", middle, 1))
    x = stage(levels[1], "stride16", coarse, 3)
    for name, finer in (("up8", levels[1]), ("up4", levels[0])):
        x = ops.depth_to_space(convolution(x, name, 4 * finer.shape[-1], 1), 2)
        x = convolution(layers.Add(name=f"{name}_sum")([x, finer]), f"{name}_mix", finer.shape[-1])
    return x


def build_crnn(config: JointConfig) -> keras.Model:
    """The convolutions of the two-stage reader: crops `(N, 32, 160, 1)` to `(N, 4, 40, C)`."""
    pixels = keras.Input((CRNN_SIZE[1], CRNN_SIZE[0], 1), name="pixels")
    stem, fine, middle, _ = config.backbone_filters
    x = layers.MaxPooling2D((2, 1), name="pool")(_fine(pixels, stem, fine))
    return keras.Model(pixels, residual(convolution(x, "wide", middle), "last"), name="crnn")


def load_imagenet(backbone: keras.Model, source: str | os.PathLike[str] | None = None) -> None:
    """Give VGG-16 torchvision's ImageNet weights, from Hugging Face or a local file or folder."""
    from safetensors import SafetensorError, safe_open

    file = _download() if source is None else Path(source)
    file = file / _IMAGENET_FILE if file.is_dir() else file
    # torchvision numbers each convolution, ReLU and pooling.
    blocks = [block for block, filters in enumerate(_VGG16) for _ in filters]
    try:
        with safe_open(file, "np") as weights:
            for i, (layer, block) in enumerate(zip(_vgg_layers(backbone), blocks, strict=True)):
                name = f"features.{2 * i + block}"
                kernel, bias = (weights.get_tensor(f"{name}.{part}") for part in ("weight", "bias"))
                layer.set_weights([kernel.transpose(2, 3, 1, 0), bias])
    except (OSError, ValueError, SafetensorError) as error:
        raise PresetError(f"{file}: not the VGG-16 of {IMAGENET_START} ({error})") from None


def _download() -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(IMAGENET_START, _IMAGENET_FILE))
    except Exception as error:
        raise PresetError(
            f"can't download {IMAGENET_START} from Hugging Face ({error}); "
            f"pass backbone=FOLDER, a folder that holds its {_IMAGENET_FILE}"
        ) from None
