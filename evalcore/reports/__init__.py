"""Every sentence and table that a user reads, and the files that carry them."""
