"""The sentences that state results, which pages, commands and reports all share.

A `describe_*` function takes a record from `evalcore.analysis`, and returns it with its text fields
filled in. This file imports nothing, so that a command can state a cost without loading numpy.
"""
