"""Reading photos. Loads no TensorFlow unless the Keras runtime is asked for."""
