"""What stands in for the parts of Pyxel that need a window or a sound device."""
