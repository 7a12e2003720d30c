"""One file an architecture, and the registry."""
