"""Delivering events at least once and in order: a queue, a sender, and the loop between them."""
