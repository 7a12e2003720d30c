"""The label formats that people bring. Each module reads one, and `recognise` tries them all."""
