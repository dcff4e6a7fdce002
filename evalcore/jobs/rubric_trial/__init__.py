"""Trying a draft rubric, under one judge or several, on the answers that people have graded."""
