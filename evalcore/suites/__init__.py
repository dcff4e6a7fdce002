"""Suites: checking one, running it as one job, and finding each cell's earlier runs."""
