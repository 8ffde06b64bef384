"""A panel in software: the device's HTTP API on loopback, its faults, and a page that shows it."""
