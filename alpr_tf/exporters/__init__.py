"""Conversion of Keras models to other runtimes."""
