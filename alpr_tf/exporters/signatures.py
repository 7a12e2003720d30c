"""A SavedModel's signatures: batches in, and results of fixed shapes out."""

from collections.abc import Callable
from functools import partial
from typing import Any

import tensorflow as tf

from alpr_tf.families.base import ZooModel
from alpr_tf.families.graph import PhotoGraph, Tensors
from alpr_tf.graph_ops.decoding import decode, is_allowed_size, no_pixels, with_channels
from alpr_tf.graph_ops.loops import rows_where
from alpr_tf.graph_ops.texts import spell

Signature = tuple[Callable[..., Tensors], list[tf.TensorSpec]]

_IMAGES = tf.TensorSpec((None,), tf.string, "image_bytes")
_FRAMES = tf.TensorSpec((None, None, None, None), tf.uint8, "pixels")
_THRESHOLDS = tf.TensorSpec((None,), tf.float32, "min_confidence")
_PHOTOS_AT_ONCE = 4
_graph = partial(tf.function, autograph=False)


def signatures(model: ZooModel, graph: PhotoGraph, max_plates: int) -> dict[str, Signature]:
    """`docs/deployment.md` describes each."""
    is_classifier = model.config.is_classifier
    pixels = tf.TensorSpec((None, None, graph.channels), tf.uint8)

    @partial(_graph, input_signature=[pixels, tf.TensorSpec(())])
    def read(image: Any, min_confidence: Any) -> Tensors:
        found = graph.read(image)
        if is_classifier:
            return _labelled(found["probabilities"], model.config.classes)
        found = rows_where(found, found["confidence"] >= min_confidence)
        return _padded(found, model.config.alphabet, max_plates)

    outputs = read.get_concrete_function().structured_outputs
    spec = {name: tf.TensorSpec.from_tensor(values) for name, values in outputs.items()}

    def answer(image: Any, min_confidence: Any) -> Tensors:
        valid = tf.size(image) > 0
        blank = partial(tf.nest.map_structure, lambda one: tf.zeros(one.shape, one.dtype), spec)
        return {**tf.cond(valid, lambda: read(image, min_confidence), blank), "valid": valid}

    def serve(load: Callable[[Any, int], Any], batch: Any, min_confidence: Any = 0.0) -> Tensors:
        return tf.map_fn(
            lambda pair: answer(load(pair[0], graph.channels), pair[1]),
            (batch, tf.broadcast_to(min_confidence, tf.shape(batch)[:1])),
            parallel_iterations=_PHOTOS_AT_ONCE,
            fn_output_signature={**spec, "valid": tf.TensorSpec((), tf.bool)},
        )

    load = _graph(decode)
    endpoints: dict[str, Signature] = {
        "serving_default": (lambda image_bytes: serve(load, image_bytes), [_IMAGES]),
        "frames": (lambda pixels: serve(_frame, pixels), [_FRAMES]),
    }
    if not is_classifier:
        endpoints["thresholded"] = (
            lambda image_bytes, min_confidence: serve(load, image_bytes, min_confidence),
            [_IMAGES, _THRESHOLDS],
        )
    for name, network in model.lite_networks().items():
        inputs = tf.TensorSpec(network.input_shape, tf.uint8, "pixels")
        endpoints[name] = _from_uint8(graph.networks[name]), [inputs]
    return endpoints


def _from_uint8(network: Callable[[Any], Tensors]) -> Callable[[Any], Tensors]:
    return lambda pixels: network(tf.cast(pixels, tf.float32))


def _frame(pixels: Any, channels: int) -> Any:
    height, width, depth = tf.unstack(tf.shape(pixels))
    return tf.cond(
        is_allowed_size(width, height) & (depth >= 1) & (depth <= 4),
        lambda: with_channels(pixels, channels),
        lambda: no_pixels(channels),
    )


def _labelled(probabilities: Any, classes: tuple[str, ...]) -> Tensors:
    return {
        "label": tf.gather(classes, tf.argmax(probabilities)),
        "confidence": tf.reduce_max(probabilities),
        "probabilities": tf.ensure_shape(probabilities, (len(classes),)),
    }


def _padded(plates: Tensors, alphabet: str, places: int) -> Tensors:
    def pad(rows: Any) -> Any:
        rows = tf.concat([rows, tf.zeros((places, *rows.shape[1:]), rows.dtype)], axis=0)
        return tf.ensure_shape(rows[:places], (places, *rows.shape[1:]))

    count = tf.size(plates["confidence"])
    rows = {name: values for name, values in plates.items() if name not in ("classes", "gaps")}
    rows["text"] = spell(plates["classes"], alphabet)
    rows["formatted"] = spell(plates["classes"], alphabet, plates["gaps"])
    padded = tf.nest.map_structure(pad, rows)
    return {**padded, "count": tf.minimum(count, places), "overflow": count > places}
