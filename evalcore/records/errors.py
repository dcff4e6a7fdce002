"""Errors whose message is meant for the user to read."""


class EvalcoreError(Exception):
    """Bad input or usage. The message names the cause.

    Example:
        >>> import evalcore
        >>> try:
        ...     evalcore.run("missing.csv")
        ... except evalcore.EvalcoreError as error:
        ...     print(error)
        There is no file or dataset “missing.csv”.
    """


class StorageError(EvalcoreError):
    """The workspace could not be read or written."""


class WorkersError(EvalcoreError):
    """The processes that score a job's answers cannot go on. The job stops, and can be resumed."""


class NoVotesError(EvalcoreError):
    """Runs are to be compared on preference, but nobody has chosen between their answers yet."""


class NameTakenError(EvalcoreError):
    """Saving would replace something else that has the same name. Nothing was changed.

    Example:
        >>> import evalcore
        >>> workspace = evalcore.Workspace()
        >>> _ = workspace.datasets.add("examples/tickets.csv", name="first")
        >>> _ = workspace.datasets.add("examples/tickets.csv", name="second")
        >>> try:
        ...     workspace.datasets.rename("second", "First")
        ... except evalcore.NameTakenError as error:
        ...     print(error)
        Another dataset is named “first”. Choose a different name.
    """
