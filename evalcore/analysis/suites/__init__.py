"""The table of a suite: every model on every dataset, what changed, and which model to use."""
