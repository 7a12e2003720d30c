"""Keras networks as int8 LiteRT graphs."""

import tempfile
import warnings
from collections.abc import Iterator, Sequence

import keras
import numpy as np
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter

# The converter's own debugger uses it.
warnings.filterwarnings("ignore", r"\s*Warning: tf.lite.Interpreter is deprecated")


def to_int8(
    network: keras.Model,
    examples: Sequence[np.ndarray],
    float_layers: Sequence[str] = (),
    batch: int | None = 1,
) -> bytes:
    """A graph from `batch` uint8 images, or any number if it is None, to named float outputs.

    `examples (H, W, 1)` set its ranges. The output layers named in `float_layers` stay float.
    """

    def calibration(count: int | None = None) -> Iterator[list[np.ndarray]]:
        return ([example[None]] for example in examples[:count])

    def serve(pixels: tf.Tensor) -> dict[str, tf.Tensor]:
        return dict(network(tf.cast(pixels, tf.float32), training=False))

    archive = keras.export.ExportArchive()
    archive.track(network)
    signature = [tf.TensorSpec((batch, *examples[0].shape), tf.uint8, "pixels")]
    archive.add_endpoint("serving_default", serve, signature)
    with tempfile.TemporaryDirectory() as folder:
        archive.write_out(folder, verbose=False)
        converter = tf.lite.TFLiteConverter.from_saved_model(folder, ["serving_default"])
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = calibration
        graph = bytes(converter.convert())
        if not float_layers:
            return graph
        # Only the converter's debugger can leave nodes out, and it wants their tensors' names.
        names = [tensor["name"] for tensor in Interpreter(model_content=graph).get_tensor_details()]
        kept = [name for name in names if any(f"/{layer}/" in name for layer in float_layers)]
        options = tf.lite.experimental.QuantizationDebugOptions(
            denylisted_nodes=kept, denylisted_ops=["RESHAPE"]
        )
        debugger = tf.lite.experimental.QuantizationDebugger(
            converter=converter, debug_dataset=lambda: calibration(1), debug_options=options
        )
        return bytes(debugger.get_nondebug_quantized_model())
