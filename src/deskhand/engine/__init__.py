"""Finding elements, acting on them and observing the result, on any platform."""
