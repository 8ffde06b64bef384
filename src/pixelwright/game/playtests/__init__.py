"""Playtests: recorded play, kept as a file and replayed as a test."""
