"""The parts for the Home page."""
