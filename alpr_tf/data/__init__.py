"""Label formats and the plate renderer. Loads no TensorFlow."""
