"""Teaching a judge: whether the labels can test the result, and what the result is."""
