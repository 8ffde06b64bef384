"""The studio: one web page where a person plays their games and looks after their panels."""
