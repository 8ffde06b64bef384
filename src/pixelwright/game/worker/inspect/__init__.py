"""Looking into a game: names, expressions, values, captures and faults."""
