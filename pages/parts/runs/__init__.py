"""The parts for starting and showing runs."""
