"""From a ref, a selector or a point to the element that it names."""
