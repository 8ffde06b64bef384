"""Saved screens: their format, and the stores that keep them."""
