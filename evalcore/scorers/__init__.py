"""Scorers, which grade one answer each: built-in rules, rubrics, checks and users' functions.

`protocol` says what a scorer is, `batch` applies scorers, and `grader` finishes the scores that
need a judge or a function. `rules` holds the built-in rules, which `registry` lists. `answers`
finds the answer in an output for them, and `parsing` reads words, numbers and JSON. `checks` runs
the checks that single cases carry, and `judges` asks a model.
"""
