"""The part of `explore` that runs in the game's process: it plays trips and tells what it saw."""
