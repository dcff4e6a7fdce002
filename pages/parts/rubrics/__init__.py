"""The parts for the Rubrics page."""
