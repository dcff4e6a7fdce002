"""The parts for the Models page."""
