"""Pictures of a whole level, taken by moving the view in a game that is then thrown away."""

# In a screenful, where the level has nothing.
CLEAR_PIXEL = 255
