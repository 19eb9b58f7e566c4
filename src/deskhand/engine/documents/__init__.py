"""Which document a session is in, and which documents are its own. `engine/own.py` holds the state."""
