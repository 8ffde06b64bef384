"""Saved screens, their storage and live data, and what a panel shows over time."""
