"""Each format of a source, read into plain data."""
