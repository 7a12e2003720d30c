"""Writing a SavedModel for TF Serving, and opening one the way the server does."""

import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import cv2
import keras
import numpy as np
import tensorflow as tf

from alpr_tf.core.plate import Plate
from alpr_tf.exporters.checks import Check, as_plates
from alpr_tf.exporters.signatures import signatures
from alpr_tf.exporters.warmup import warmup_record
from alpr_tf.families.base import ZooModel

WARMUP = Path("assets.extra", "tf_serving_warmup_requests")

Arrays = dict[str, np.ndarray]


def write_savedmodel(
    model: ZooModel, check: Check, folder: Path, max_plates: int, xla: bool
) -> None:
    """The warm-up requests are those that the check has run, since one that fails stops a load."""
    _write_graph(model, folder, max_plates, xla)
    images = [_encoded(picture, ".png") for picture in check.pictures]
    images.append(_encoded(check.pictures[0], ".jpg"))
    requests = {
        "serving_default": {"image_bytes": np.array(images, object)},
        "frames": {"pixels": check.pictures[:1]},
    }
    if not check.is_classifier:
        first, nothing = np.array(images[:1], object), np.zeros(1, np.float32)
        requests["thresholded"] = {"image_bytes": first, "min_confidence": nothing}
    with Served(folder) as served:
        check.networks(lambda name, pixels: served(name, pixels=pixels))
        outputs, *others = (served(signature, **inputs) for signature, inputs in requests.items())
    if check.is_classifier:
        check.probabilities(outputs["probabilities"])
    else:
        check.plates([served_plates(outputs, i) for i in range(len(check.pictures))])
    for other in others:
        check.numbers("the signatures' confidences", other["confidence"], outputs["confidence"][:1])
    _write_warmup(folder, requests)


def _encoded(picture: np.ndarray, suffix: str) -> bytes:
    return cv2.imencode(suffix, picture[..., ::-1])[1].tobytes()


def served_plates(outputs: Arrays, photo: int) -> list[Plate]:
    rows = {name: values[photo] for name, values in outputs.items()}
    return as_plates([text.decode() for text in rows["text"][: rows["count"]]], rows)


def _write_graph(model: ZooModel, folder: Path, max_plates: int, xla: bool) -> None:
    archive = keras.export.ExportArchive()
    graph = model.photo_graph(xla)
    if not graph.is_frozen:
        archive.track(model)
    for name, (serve, inputs) in signatures(model, graph, max_plates).items():
        archive.add_endpoint(name, tf.autograph.experimental.do_not_convert(serve), inputs)
    archive.write_out(str(folder), verbose=False)


def _write_warmup(folder: Path, requests: Mapping[str, Arrays]) -> None:
    """Requests by signature, which the server runs before it takes any from clients."""
    (folder / WARMUP).parent.mkdir()
    with tf.io.TFRecordWriter(str(folder / WARMUP)) as writer:
        for signature, inputs in requests.items():
            writer.write(warmup_record(signature, inputs))


class Served:
    """A SavedModel in a Session, which fails on some models that `tf.saved_model.load` accepts."""

    def __init__(self, folder: Path, config: Any = None) -> None:
        self._session = tf.compat.v1.Session(graph=tf.Graph(), config=config)
        load = inspect.unwrap(tf.compat.v1.saved_model.load)  # Without its deprecation warning.
        with self._session.graph.as_default():
            graph = load(self._session, ["serve"], str(folder))
        self.signatures = graph.signature_def

    def __call__(self, signature: str = "serving_default", **inputs: Any) -> Arrays:
        ends = self.signatures[signature]
        feed = {ends.inputs[name].name: values for name, values in inputs.items()}
        return dict(self._session.run({k: end.name for k, end in ends.outputs.items()}, feed))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._session.close()
