"""The `alpr-tf` command: one file a sub-command."""
