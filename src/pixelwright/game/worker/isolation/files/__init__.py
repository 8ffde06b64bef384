"""A game's files: kept off the disk, given to it, or only noted."""
