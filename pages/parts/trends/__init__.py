"""The parts for the Trends page."""
