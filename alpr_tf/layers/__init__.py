"""Keras layers and losses, written with `keras.ops` so that XLA compiles them."""
