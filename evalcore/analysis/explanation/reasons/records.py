"""The records of a model's confirmed themes."""

from typing import NamedTuple

from evalcore.analysis.explanation.records import Reason
from evalcore.records.base import Record


class FoundReasons(NamedTuple):
    """The confirmed themes, the clearest first, with sentences on how they were found."""

    reasons: tuple[Reason, ...] = ()
    notes: tuple[str, ...] = ()


class FailureKind(Reason):
    """A theme that is clearly more common among a run's failures than among its passes.

    `a` and `count_a` are of the held-out failures, and `b` and `count_b` of the passes. `pairs` is
    the number of both together.

    Attributes:
        failures: The number of held-out failures that were labelled.
        passes: The number of passes that were labelled.
    """

    failures: int
    passes: int


class FailureExplanation(Record):
    """How one run fails. `evalcore.explain` returns it for a single run.

    Attributes:
        summary: The run's verdict, and the most common of its confirmed kinds of failure.
        identified: Always None. This and the next two are for the explanation of two runs.
        traits: Always empty.
        topics: Always empty.
        reasons: The confirmed kinds of failure, the most common first.
        model: The name of the run's model.
        notes: Sentences on how the kinds were found. There are none if no model has been asked.

    Example:
        >>> import evalcore
        >>> run = evalcore.run("examples/tickets.csv", scorers=["numeric"]).runs[0]
        >>> evalcore.explain(run).reasons
        ()
    """

    summary: tuple[str, ...]
    identified: None = None
    traits: tuple[()] = ()
    topics: tuple[()] = ()
    reasons: tuple[FailureKind, ...]
    model: str
    notes: tuple[str, ...] = ()
