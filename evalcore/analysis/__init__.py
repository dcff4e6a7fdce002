"""Figures computed from stored results and votes. Nothing here is stored.

`paired_values.PairedValues` is the centre: `score_values` and `rater_values` produce it, and every
comparison consumes it. This package holds numbers and facts only. A record's text fields, such as
`verdict`, are left empty here, and `evalcore.reports.sentences` fills them in.
"""
