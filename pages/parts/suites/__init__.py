"""The parts for the suites on the Leaderboard page."""
