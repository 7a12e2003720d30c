"""Scoring readings against labels. Loads no TensorFlow."""
