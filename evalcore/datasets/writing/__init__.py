"""Writing a dataset to a file or a table that reads back the same."""
