"""What is served to browsers and other programs over plain HTTP."""
