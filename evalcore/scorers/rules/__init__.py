"""The built-in rules. Each is a pure function of an answer and its case."""
