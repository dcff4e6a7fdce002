"""A file for each format. To add one, define a `Reader` and list it in the registry.

Every command imports these files as it starts. A slow library must therefore be imported only
inside the function that reads.
"""
