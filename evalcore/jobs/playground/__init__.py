"""Trying a few variants of a prompt on a few cases, without making a run."""
