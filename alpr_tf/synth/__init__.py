"""The plate renderer: texts, glyphs, plates, signs, pasting and camera faults."""
