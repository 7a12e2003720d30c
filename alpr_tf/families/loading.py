"""Keras models from names, folders and `.keras` files."""

import os
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import keras

from alpr_tf.core.alphabet import WILDCARD, Alphabet, clean
from alpr_tf.core.config import ModelConfig
from alpr_tf.core.errors import AlprError, PresetError
from alpr_tf.core.presets import DEFAULT_MODEL, ModelName, Preset
from alpr_tf.families.base import ZooModel
from alpr_tf.families.lookalikes import with_classes
from alpr_tf.families.registry import (
    OpenModel,
    families,
    import_installed_families,
    model_class_of,
    open_model,
)
from alpr_tf.families.weights import assign_weights, check_finite, named_weights, weights_of
from alpr_tf.layers.precision import computing_in
from alpr_tf.runtimes import KerasNetwork


def create_model(
    name: ModelName = DEFAULT_MODEL,
    pretrained: bool = True,
    *,
    alphabet: str | None = None,
    classes: Sequence[str] | None = None,
    backbone: ModelName | bool = True,
    **settings: Any,
) -> ZooModel:
    """A compiled Keras model, ready for `fit` on `load_dataset`.

    Args:
        name: One of `list_models()`, a folder that `save_preset` wrote, or a `.keras` file. A
            file's model keeps its optimiser, unless its config is changed.
        pretrained: Whether to load its weights, or only its architecture.
        alphabet: All the characters to read. Those that the model knows keep their weights.
        classes: The same for a character classifier: the names of all its classes.
        backbone: Where an untrained `joint_vgg16` gets its ImageNet start: True is Hugging Face, a
            path is a folder with that `model.safetensors`, and False leaves it random.
        settings: Other values for the fields of its config. Those that change the weights' shapes
            need `pretrained=False`.

    Example:
        model = create_model("spotter", max_plates=20)
    """
    source = open_model(name, compile=pretrained)
    config = _with_classes(source.config, alphabet, classes).changed(**settings)
    return start_model(source, config, pretrained, backbone)


def start_model(
    source: OpenModel, config: ModelConfig, pretrained: bool, backbone: ModelName | bool = True
) -> ZooModel:
    """`create_model`, for a source that is open and a whole config."""
    if pretrained:
        model = load_model(source, config)
        if model is not source:
            model.start = source if isinstance(source, Preset) else source.teacher()
            model.start_new_classes(source.config)
    else:
        model = build_model(config)
        if backbone:
            model.load_backbone(None if backbone is True else backbone)
    if not model.compiled:
        model.compile_default(pretrained)
    return model


def build_model(config: ModelConfig) -> ZooModel:
    """The architecture of a config, with new weights and not compiled."""
    build: Callable[..., ZooModel] = model_class_of(config)
    return build(config)


def load_model(source: OpenModel, config: ModelConfig | None = None) -> ZooModel:
    """A model with the weights of `source`, which is itself if it is one with that `config`."""
    config = config or source.config
    if isinstance(source, ZooModel) and config == source.config:
        return source
    arrays, model = weights_of(source), build_model(config)
    known, wanted = map(model.class_names, (source.config, config))
    if wanted != known and model.class_layer is not None:
        for name, variable in named_weights(model).items():
            if name in arrays and any(variable is v for v in model.class_layer.weights):
                arrays[name] = with_classes(arrays[name], known, wanted)
    try:
        assign_weights(model, arrays)
    except PresetError as error:
        if config == source.config:
            raise
        raise PresetError(f"{error}; these settings need pretrained=False") from None
    return model


def float_copy(source: OpenModel) -> ZooModel:
    """A copy without mixed precision, which the converters refuse. Its weights must be finite."""
    arrays = weights_of(source)
    check_finite(arrays)
    with computing_in("float32"):
        model = build_model(source.config)
    assign_weights(model, arrays)
    return model


@lru_cache(maxsize=4)  # Tracing takes a second, and `decode` asks on each call.
def keras_network(network: keras.Model) -> KerasNetwork:
    """A part of a model as a runtime. It shares the weights, and leaves the model as it is."""
    shared = keras.Model(network.input, network.output)
    shared.compile(optimizer=None, jit_compile="auto")
    return KerasNetwork(shared)


def open_keras_model(model: Any, compile: bool) -> ZooModel:
    """A `.keras` file's model, or a live one. Raises `PresetError` unless it is of this zoo."""
    if isinstance(model, str | os.PathLike):
        model = _load_file(Path(model), compile)
    if not isinstance(model, ZooModel):
        raise PresetError(
            f"expected a name, a path or a model from create_model, not {type(model).__name__}"
        )
    return model


def _load_file(file: Path, compile: bool) -> Any:
    if not file.is_file():
        raise PresetError(f"{file}: no such checkpoint")
    import_installed_families()
    for family in families():
        if family.model_class is None:
            import_module(family.module)
    try:
        return keras.saving.load_model(file, compile=compile)
    except Exception as error:  # Keras raises nearly any type on a damaged or foreign file.
        reason = str(error).partition("\n")[0][:200]
        raise PresetError(f"{file}: not a checkpoint of a model of this zoo ({reason})") from None


def _with_classes(config: Any, alphabet: str | None, classes: Sequence[str] | None) -> Any:
    if alphabet is not None:
        if config.is_classifier:
            raise AlprError("a character classifier takes classes=, not alphabet=")
        if alphabet.replace(WILDCARD, "") != clean(alphabet):
            raise AlprError("an alphabet holds only capitals and digits, with no spaces or dashes")
        config = config.changed(alphabet=Alphabet(alphabet).characters)
    if classes is not None:
        if not config.is_classifier:
            raise AlprError("a plate model takes alphabet=, not classes=")
        if len(classes) < 2 or len(set(classes)) != len(classes):
            raise AlprError("a classifier needs at least two classes, and each only once")
        config = config.changed(classes=tuple(classes))
    return config
