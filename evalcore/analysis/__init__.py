"""From stored results to figures and the words for them. Nothing here is stored."""
