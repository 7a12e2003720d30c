"""Video: decoding, tracking, events and encoding."""
