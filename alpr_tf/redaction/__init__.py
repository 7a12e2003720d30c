"""Covering plates in photos and video."""
