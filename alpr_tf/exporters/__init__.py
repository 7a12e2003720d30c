"""Conversion of Keras models to other runtimes."""

FORMATS = ("savedmodel", "litert", "onnx")
MAX_PLATES = 64
