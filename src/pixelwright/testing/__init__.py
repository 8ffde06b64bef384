"""Running playtests under pytest."""
