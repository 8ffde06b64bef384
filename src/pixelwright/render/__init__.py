"""From a request and a size to a clip, with one module for each kind of picture."""
