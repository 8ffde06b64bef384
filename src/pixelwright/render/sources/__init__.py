"""The files and addresses that give templates their data."""
