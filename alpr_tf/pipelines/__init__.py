"""From labelled photos to augmented training batches."""
