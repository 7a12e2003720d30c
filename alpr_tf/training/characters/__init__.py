"""Training How and Sahari's classifiers: the paper's way, and the shipped models' way."""
