"""Picture files of each format, decoded as a browser shows them."""
