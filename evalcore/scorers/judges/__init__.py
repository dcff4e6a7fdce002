"""Models as judges: against a rubric, or between two answers."""
