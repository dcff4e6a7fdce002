"""The parts for the Safety page."""
