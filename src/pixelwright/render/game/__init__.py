"""A game's play, as a loop for a panel."""
