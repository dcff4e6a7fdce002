"""Pure functions from numbers to estimates. All intervals are 95%. See docs/statistics.md."""
