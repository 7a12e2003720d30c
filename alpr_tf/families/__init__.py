"""A folder for each family of models, and what they share. Importing it loads no TensorFlow."""
