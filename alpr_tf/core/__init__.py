"""Types, geometry, images and preset folders. Loads no TensorFlow."""
