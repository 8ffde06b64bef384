"""The service as a process: its lifetime, and what it answers over HTTP."""
