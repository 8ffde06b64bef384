"""A worker's life: starting, serving the commands of the server, and ending."""
