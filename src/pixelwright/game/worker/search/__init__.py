"""`explore` inside the game's process. The server imports only `wire`."""
