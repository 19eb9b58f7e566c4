"""Scripts and batches: the sandbox, the handles that the library shares, and the text of a result."""
