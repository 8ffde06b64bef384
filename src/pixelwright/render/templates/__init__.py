"""Jinja templates in a request's values."""
