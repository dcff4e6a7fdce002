"""Choosing the cases that a model looks for themes in, and confirming its themes from its labels."""
