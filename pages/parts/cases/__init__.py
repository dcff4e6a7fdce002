"""The table of cases, and the case that is open under it."""
