"""Advertising, repairing and explaining arguments."""
