"""The parts for the Compare page."""
