"""What every HTTP server of ours needs: a port, a way to stop, and a guard against web pages."""
