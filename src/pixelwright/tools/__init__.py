"""Each operation, declared once. The server, the command line and the docs derive from these."""
