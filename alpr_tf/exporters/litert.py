"""Keras networks as int8 LiteRT graphs."""

import tempfile
from collections.abc import Iterator, Sequence

import keras
import numpy as np
import tensorflow as tf


def to_int8(network: keras.Model, examples: Sequence[np.ndarray]) -> bytes:
    """A graph from one uint8 image to named float outputs. `examples (H, W, 1)` set its ranges."""

    def calibration() -> Iterator[list[np.ndarray]]:
        for example in examples:
            pixels = example[None].astype(np.float32)
            pixels.flat[:2] = 0, 255  # The input's scale must come out as exactly 1.
            yield [pixels]

    archive = keras.export.ExportArchive()
    archive.track(network)
    signature = [tf.TensorSpec((1, *examples[0].shape), tf.float32, "pixels")]
    archive.add_endpoint(
        "serving_default", lambda pixels: network(pixels, training=False), signature
    )
    with tempfile.TemporaryDirectory() as folder:
        archive.write_out(folder, verbose=False)
        converter = tf.lite.TFLiteConverter.from_saved_model(folder, ["serving_default"])
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = tf.uint8
        converter.representative_dataset = calibration
        return bytes(converter.convert())
