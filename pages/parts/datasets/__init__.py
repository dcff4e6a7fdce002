"""The parts for adding, showing and editing datasets."""
