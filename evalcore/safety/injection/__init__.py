"""Finding prompt injection in text: rules kept as data, and a model's second opinion."""
