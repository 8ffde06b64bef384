"""Frames of pixels, their colours, and the formats they are read from and written to."""
