"""Playing frames."""
