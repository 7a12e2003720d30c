"""Li, Wang and Shen's joint network, and its baselines."""
