"""Clips as files: PNG, GIF, video and preview sheets."""
