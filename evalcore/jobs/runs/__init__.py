"""The job that answers and grades the cases of runs."""
