"""The records of one run's failed tool calls, counted by kind."""

from evalcore.records.base import Record


class CallFailureCount(Record):
    """How often a run fails in one way.

    Attributes:
        kind: "wrong tool", "wrong argument", "missing call", "needless call" or "malformed".
            Where they occur, there are also "wrong order", "wrong text" and "other".
        key: What finds the cases that fail in this way.
        count: The number of answers that do.
        share: Their share of the graded answers, as a fraction.
    """

    kind: str
    key: str
    count: int
    share: float


class CallFailures(Record):
    """A run's failed answers by kind, where tool calls are graded.

    Attributes:
        answers: The number of graded answers, in which each repeat counts.
        kinds: The counts. Each failed answer is in exactly one of them.
    """

    answers: int
    kinds: tuple[CallFailureCount, ...]
