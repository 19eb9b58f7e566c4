"""Text recognition on pictures of a window. Nothing here knows of calls or sessions."""
