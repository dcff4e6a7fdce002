"""A module for each format of a report. `evalcore.reports.formats` lists them.

Listing the formats imports every module here. So a module imports a heavy library, such as Jinja or
XlsxWriter, inside the function that uses it.
"""
