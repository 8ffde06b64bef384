"""What a frame drew, and how much of it a player can see."""
