"""What keeps a run repeatable and harmless: time, randomness and files."""
