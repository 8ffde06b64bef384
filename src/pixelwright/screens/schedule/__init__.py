"""What a panel shows over time: pushes, notifications and playlists."""
