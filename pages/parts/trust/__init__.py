"""The parts for the page “Trust in the judge”."""
