"""Pyxel games, played without a window in processes of their own."""
