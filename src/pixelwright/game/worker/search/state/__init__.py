"""Saving, restoring and comparing all that a game can read."""
