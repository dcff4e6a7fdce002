"""What the export of a leaderboard or of a suite's table holds, before it takes any format."""
