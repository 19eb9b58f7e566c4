"""Reading windows: their trees, their pixels, and what has changed in them."""
