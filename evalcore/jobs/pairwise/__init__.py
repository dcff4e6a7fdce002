"""The job in which a judge chooses between the answers of two runs. Its choices are votes."""
