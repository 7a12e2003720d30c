"""`train` with its clock and workers, and `save_preset`."""
