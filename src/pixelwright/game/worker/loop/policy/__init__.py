"""`policy`: Python code that looks at the game before each frame, and chooses the input."""
