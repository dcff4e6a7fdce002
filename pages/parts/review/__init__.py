"""The parts for the Blind review page."""
