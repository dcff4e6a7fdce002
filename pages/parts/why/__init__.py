"""The parts of the Why tab on the Compare page."""
