"""`export`, which writes a model for other runtimes."""

import os
from importlib.util import find_spec
from pathlib import Path

from alpr_tf.core.errors import AlprError
from alpr_tf.core.files import atomic, atomic_folder
from alpr_tf.core.presets import ModelName
from alpr_tf.exporters import FORMATS, MAX_PLATES
from alpr_tf.exporters.checks import INT8_ERROR, Check
from alpr_tf.exporters.destinations import (
    check_base,
    check_savedmodel_folder,
    hidden_folder,
    model_file,
    publish_version,
)
from alpr_tf.families.base import ZooModel
from alpr_tf.families.loading import float_copy
from alpr_tf.families.registry import open_model
from alpr_tf.layers.precision import computing_in

_MOST_PLATES = 4096


def export(
    model: ZooModel | ModelName,
    out: str | os.PathLike[str],
    format: str = FORMATS[0],
    *,
    xla: bool = False,
    max_plates: int | None = None,
    overwrite: bool = False,
    versioned: bool = True,
) -> Path:
    """Write a model that runs without this package, and return its path.

    It is loaded back and compared with the Keras model before it takes its name.

    Args:
        model: A model from `create_model`, a preset's name or folder, or a `.keras` checkpoint.
        out: For a SavedModel, the folder of versions, which gains one. Otherwise a file, or a
            folder to hold `model.tflite` or `model.onnx`.
        format: "savedmodel", "litert" or "onnx".
        xla: Compile a SavedModel's networks with XLA, for a GPU.
        max_plates: How many plates a photo a SavedModel's outputs hold; 64 by default.
        overwrite: Whether an earlier export may be replaced. A numbered version never is.
        versioned: False writes a SavedModel into `out` itself, as `model.export` does.
    """
    _check_options(format, xla, max_plates)
    out = Path(out)
    if format == "savedmodel" and versioned:
        check_base(out)
    elif format == "savedmodel":
        check_savedmodel_folder(out, overwrite)
    elif format == "litert":
        out = model_file(out, ".tflite", ".json", overwrite)
    else:
        out = model_file(out, ".onnx", None, overwrite)
    source = open_model(model)
    copy = float_copy(source)
    if format not in copy.export_formats:
        raise AlprError(
            f"a {copy.config.architecture} model exports only as "
            f"{' or '.join(copy.export_formats)}, not as {format}"
        )
    with computing_in("float32"):
        if format == "litert":
            from alpr_tf.exporters.bundle import write_litert

            write_litert(source, copy, Check(copy, INT8_ERROR), out)
        elif format == "onnx":
            from alpr_tf.exporters.onnx import write_onnx

            with atomic(out) as draft:
                write_onnx(copy, Check(copy), draft)
        else:
            from alpr_tf.exporters.savedmodel import write_savedmodel

            with hidden_folder(out) if versioned else atomic_folder(out) as hidden:
                draft = Path(hidden, "model") if versioned else Path(hidden)
                write_savedmodel(copy, Check(copy), draft, max_plates or MAX_PLATES, xla)
                if versioned:
                    return publish_version(draft, out)
    return out


def _check_options(format: str, xla: bool, max_plates: int | None) -> None:
    if format not in FORMATS:
        raise AlprError(f"the format must be one of {', '.join(FORMATS)}, not {format!r}")
    if format != "savedmodel" and (xla or max_plates is not None):
        raise AlprError(f"XLA and a number of plates are for savedmodel, not for {format}")
    if max_plates is not None and not 1 <= max_plates <= _MOST_PLATES:
        raise AlprError(f"the number of plates must be from 1 to {_MOST_PLATES}, not {max_plates}")
    if format == "onnx" and not all(map(find_spec, ("onnx", "onnxruntime", "tf2onnx"))):
        raise AlprError("ONNX needs an extra: pip install '.[onnx]'")
