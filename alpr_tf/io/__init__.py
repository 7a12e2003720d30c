"""Images, tables, folders, outputs and URLs."""
