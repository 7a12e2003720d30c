"""Creating models by name."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from alpr_tf.core.alphabet import WILDCARD, Alphabet, clean
from alpr_tf.core.config import ModelConfig
from alpr_tf.core.errors import AlprError
from alpr_tf.core.presets import DEFAULT_MODEL, ModelName, Preset
from alpr_tf.families.base import ZooModel
from alpr_tf.families.characters.network import Classifier
from alpr_tf.families.joint.backbones import load_imagenet
from alpr_tf.families.joint.network import Joint
from alpr_tf.families.lookalikes import with_classes
from alpr_tf.families.registry import open_preset
from alpr_tf.families.spotter.network import Spotter
from alpr_tf.families.weights import assign_weights, named_weights, read_weights

_MODELS: dict[type[ModelConfig], type[ZooModel]] = {
    model.config_class: model for model in (Spotter, Joint, Classifier)
}


def create_model(
    name: ModelName = DEFAULT_MODEL,
    pretrained: bool = True,
    *,
    alphabet: str | None = None,
    classes: Sequence[str] | None = None,
    backbone: ModelName | bool = True,
) -> ZooModel:
    """A compiled Keras model, ready for `fit` on `load_dataset`.

    Args:
        name: One of `list_models()`, or a folder that `save_preset` wrote.
        pretrained: Whether to load its weights, or only its architecture.
        alphabet: All the characters to read. Those that the model knows keep their weights.
        classes: The same for a character classifier: the names of all its classes.
        backbone: Where an untrained `joint_vgg16` gets its ImageNet start: True is Hugging Face, a
            path is a folder with that `model.safetensors`, and False leaves it random.
    """
    preset = open_preset(name)
    config = _for_classes(preset.config, alphabet, classes)
    model = load_model(preset, config) if pretrained else build_model(config)
    if not pretrained and backbone and getattr(config, "backbone", None) == "vgg16":
        load_imagenet(model.parts.backbone, None if backbone is True else backbone)
    model.start = preset if pretrained else None
    model.compile_default(pretrained)
    return model


def build_model(config: ModelConfig) -> ZooModel:
    """The architecture of a config, with new weights and not compiled."""
    return _MODELS[type(config)](config)


def load_model(preset: Preset, config: ModelConfig | None = None) -> ZooModel:
    """A preset's model with its weights, not compiled. `config` may give it other classes."""
    arrays, model = read_weights(preset.weights), build_model(config or preset.config)
    known, wanted = map(model.class_names, (preset.config, model.config))
    if wanted != known and model.class_layer is not None:
        for name, variable in named_weights(model).items():
            if name in arrays and any(variable is v for v in model.class_layer.weights):
                arrays[name] = with_classes(arrays[name], known, wanted)
    assign_weights(model, arrays)
    return model


def _for_classes(config: Any, alphabet: str | None, classes: Sequence[str] | None) -> Any:
    if alphabet is not None:
        if not hasattr(config, "alphabet"):
            raise AlprError("a character classifier takes classes=, not alphabet=")
        if alphabet.replace(WILDCARD, "") != clean(alphabet):
            raise AlprError("an alphabet holds only capitals and digits, with no spaces or dashes")
        config = replace(config, alphabet=Alphabet(alphabet).characters)
    if classes is not None:
        if not hasattr(config, "classes"):
            raise AlprError("a plate model takes alphabet=, not classes=")
        if len(classes) < 2 or len(set(classes)) != len(classes):
            raise AlprError("a classifier needs at least two classes, and each only once")
        config = replace(config, classes=tuple(classes))
    return config
