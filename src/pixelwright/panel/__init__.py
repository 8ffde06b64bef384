"""Pixoo panels: the device client, its paced queue, GIF hosting, discovery and the emulator."""
