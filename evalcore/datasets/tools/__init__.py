"""The files that other evaluation tools write. Each format is a table of paths: see `format.py`."""
