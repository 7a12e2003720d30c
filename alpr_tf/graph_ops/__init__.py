"""The parts of exported graphs that no family owns: decoding, resampling, texts and int8."""
