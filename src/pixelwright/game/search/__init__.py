"""`explore`: return to a state that has been reached, try something new, and keep what is new."""
