"""The version. Importing it from the root, which names the library, would make a cycle."""

__version__ = "0.1.0"
