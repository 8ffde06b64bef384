"""The search that finds routes and faults: it skips states that look like known ones."""
