"""`export`, which writes a model for other runtimes."""

import os
import tempfile
from importlib.util import find_spec
from pathlib import Path

from alpr_tf.core.errors import AlprError
from alpr_tf.core.files import atomic
from alpr_tf.core.presets import ModelName
from alpr_tf.exporters import FORMATS, MAX_PLATES
from alpr_tf.exporters.checks import INT8_ERROR, Check
from alpr_tf.exporters.destinations import check_base, hidden_folder, model_file, publish_version
from alpr_tf.exporters.sources import as_preset, finite_model, in_float32, open_source
from alpr_tf.families.base import ZooModel

_MOST_PLATES = 4096


def export(
    model: ZooModel | ModelName,
    out: str | os.PathLike[str],
    format: str = FORMATS[0],
    *,
    xla: bool = False,
    max_plates: int | None = None,
    overwrite: bool = False,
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
        overwrite: Whether a LiteRT or ONNX file may be replaced. A version never is.
    """
    _check_options(format, xla, max_plates)
    out = Path(out)
    if format == "savedmodel":
        check_base(out)
    elif format == "litert":
        out = model_file(out, ".tflite", ".json", overwrite)
    else:
        out = model_file(out, ".onnx", None, overwrite)
    source = open_source(model)
    if format != "savedmodel" and not source.config.graphs:
        raise AlprError(f"the first paper's models export only as savedmodel, not as {format}")
    with in_float32(), tempfile.TemporaryDirectory() as scratch:
        preset = as_preset(source, Path(scratch, "float"))
        copy = finite_model(preset)
        if format == "litert":
            from alpr_tf.exporters.bundle import write_litert

            write_litert(preset, copy, Check(preset, copy, INT8_ERROR), out)
        elif format == "onnx":
            from alpr_tf.exporters.onnx import write_onnx

            with atomic(out) as draft:
                write_onnx(copy, Check(preset, copy), draft)
        else:
            from alpr_tf.exporters.savedmodel import write_savedmodel

            with hidden_folder(out) as hidden:
                draft = Path(hidden, "model")
                write_savedmodel(copy, Check(preset, copy), draft, max_plates or MAX_PLATES, xla)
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
        raise AlprError("ONNX needs an extra: pip install 'alpr-tf[onnx]'")
