"""Finding prompt injection in text, with rules kept as data and a model's second opinion."""
