"""Callbacks for fitting How and Sahari's classifiers."""
