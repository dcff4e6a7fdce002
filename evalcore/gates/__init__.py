"""Gates: runs in order, each held to its conditions."""
