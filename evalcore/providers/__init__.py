"""How each provider is called. Only the guard uses these to send anything.

`definitions/` has a file for each provider, and `registry.py` lists them. The other modules are
what the providers share.
"""
