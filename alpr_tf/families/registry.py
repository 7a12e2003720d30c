"""The families of models, and opening a preset as one of them. Loads no TensorFlow."""

import json
from pathlib import Path

from alpr_tf.core.errors import PresetError
from alpr_tf.core.presets import CONFIG, DEFAULT_MODEL, FORMAT_VERSION, SHIPPED, ModelName, Preset
from alpr_tf.families.characters.config import ClassifierConfig
from alpr_tf.families.joint.config import JointConfig
from alpr_tf.families.spotter.config import SpotterConfig

_CONFIGS = {kind.architecture: kind for kind in (SpotterConfig, JointConfig, ClassifierConfig)}


def list_models() -> list[str]:
    """The names that `create_model` and `--model` take, the default first."""
    names = (file.parent.name for file in SHIPPED.glob(f"*/{CONFIG}"))
    return sorted(names, key=lambda name: (name != DEFAULT_MODEL, name))


def open_preset(model: ModelName) -> Preset:
    """A shipped model by name, or a folder. Write `./spotter` for a folder named like one."""
    folder = SHIPPED / model if model in list_models() else Path(model)
    file = folder / CONFIG
    if not file.is_file():
        raise PresetError(
            f"{model} is neither a shipped model ({', '.join(list_models())}) "
            f"nor a folder with a {CONFIG}"
        )
    try:
        content = json.loads(file.read_text("utf-8-sig"))
        version, architecture = content["format_version"], content["architecture"]
        if version > FORMAT_VERSION or architecture not in _CONFIGS:
            raise PresetError(f"{folder} ({architecture}, format {version}) needs a newer alpr-tf")
        notes = {key: content[key] for key in ("description", "recipe", "scores") if key in content}
        return Preset(folder, _CONFIGS[architecture].from_dict(content["config"]), **notes)
    except PresetError:
        raise
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise PresetError(f"{file} is not a model's config ({error!r})") from None
