"""A project's playtests together: finding, running and repairing them."""
