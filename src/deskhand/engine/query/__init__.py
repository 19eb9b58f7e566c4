"""What the reading commands do: searching, reading content, waiting, and saying what could not be seen."""
