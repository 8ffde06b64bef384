"""Static checks of a game's source. Nothing here runs the game."""
