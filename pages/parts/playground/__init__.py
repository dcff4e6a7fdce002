"""The playground on the New run page."""
