"""Playing moves from any moment reached before, and noting what comes of them."""
