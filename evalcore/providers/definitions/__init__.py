"""A file for each provider. To add one, subclass a class of `base.py` and list it in the registry.

Every command imports these files as it starts. A slow library, such as an HTTP client or a vendor's
SDK, must therefore be imported only inside `open`.
"""
