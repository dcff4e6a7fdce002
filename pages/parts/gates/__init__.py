"""The parts for the Gates page."""
