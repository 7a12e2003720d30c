"""How and Sahari's character classifiers."""
