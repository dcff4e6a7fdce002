"""Having a model draft a rubric from a sentence."""
