"""Benchmarks that measure a threat detector's findings against ground truth."""
