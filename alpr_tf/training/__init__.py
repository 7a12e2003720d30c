"""Recipes, callbacks, calibration and saving."""
