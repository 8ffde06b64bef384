"""Icons: drawings on the pixel grid, their scaling, and filled SVG paths."""
