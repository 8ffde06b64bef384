"""One module for each kind of element, with its fields and its drawing."""
