"""A file's own scores: reading their cells, and settling their scales."""
