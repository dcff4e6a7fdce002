"""The parts that pages are made of, in a folder for each feature."""
