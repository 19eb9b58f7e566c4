"""What scripts and the library are made of: handles, the sandbox, and the text of a result."""
