"""The service: what it keeps on disk, how other processes reach it, and how a system starts it."""
