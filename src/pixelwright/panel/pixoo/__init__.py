"""Divoom Pixoo panels: the client, GIF hosting, discovery and the emulator."""
