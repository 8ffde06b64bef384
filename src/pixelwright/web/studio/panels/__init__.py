"""The Panels half of the studio."""
