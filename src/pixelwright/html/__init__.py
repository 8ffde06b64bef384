"""A web page to a clip, through Chromium."""
