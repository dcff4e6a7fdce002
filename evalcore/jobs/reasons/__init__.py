"""The job in which a model proposes themes from some cases, and labels other cases with them."""
