"""Starting, reaching and ending the processes that games run in."""
