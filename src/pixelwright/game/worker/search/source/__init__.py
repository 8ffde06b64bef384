"""What the game's source says, and which parts of it have run."""
