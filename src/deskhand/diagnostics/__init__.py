"""The checks behind `doctor`, `smoke`, `isolation` and `demo`."""
