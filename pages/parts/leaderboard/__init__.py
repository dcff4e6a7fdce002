"""The parts for the Leaderboard page."""
