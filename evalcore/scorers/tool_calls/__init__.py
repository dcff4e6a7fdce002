"""Comparing the tool calls of an answer with the expected ones."""
