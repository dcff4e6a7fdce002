"""Scorers, rubrics and judges: from one answer to its scores."""
