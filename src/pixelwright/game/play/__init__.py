"""Playing a game: a plan of frames and input, and its outcome."""
