"""The worker's own life: starting, serving, limits and ending."""
