"""Measuring a detector's findings against ground truth."""
