"""What is particular to pages that are driven over the DevTools protocol."""
