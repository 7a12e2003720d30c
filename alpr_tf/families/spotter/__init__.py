"""`spotter`: a dense corner detector, and a two-row CTC reader."""
