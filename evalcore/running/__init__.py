"""From a user's options to stored results."""
