"""Displays: the protocol that they fulfil, their registry, and what processes share about each."""
