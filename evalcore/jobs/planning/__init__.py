"""From a user's options to a checked plan. Nothing is stored or paid for until it passes."""
