"""What is in a game's banks at the moment it calls `pyxel.run`."""
