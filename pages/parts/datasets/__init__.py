"""The parts for adding datasets."""
