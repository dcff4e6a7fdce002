"""Errors whose message is meant for the user to read."""


class EvalcoreError(Exception):
    """Bad input or usage. The message names the cause."""


class StorageError(EvalcoreError):
    """The workspace could not be read or written."""
