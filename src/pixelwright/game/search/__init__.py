"""`explore`, on the server's side: asking a worker to search, and replaying what it found."""
