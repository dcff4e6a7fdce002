"""The sentences that state results, for pages, commands and reports alike."""
