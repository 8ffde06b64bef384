"""The process that a game runs in: its program, its limits and its line to the server."""
