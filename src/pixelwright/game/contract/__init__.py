"""What the tools that run a game are asked, and what they answer."""
