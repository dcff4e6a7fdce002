"""The cases that a run's wording was tuned on."""

from pydantic import NonNegativeInt

from evalcore.records.base import Record


class TunedCases(Record):
    """The cases of a run's dataset that were looked at while its prompt was written.

    Attributes:
        positions: The positions of those cases, and of every copy of their questions.
        failures: Those among them that were tried only because a run had failed them. Leaving
            these out leaves the easier cases, so they count as still failing instead.
        failed_models: The provider's names for the models whose failures those were.
        failed_runs: The uids of the runs whose failures those were.
    """

    positions: tuple[NonNegativeInt, ...]
    failures: tuple[NonNegativeInt, ...] = ()
    failed_models: tuple[str, ...] = ()
    failed_runs: tuple[str, ...] = ()


class TriedCase(Record):
    """A case that somebody has seen in a trial.

    Attributes:
        question: A hash of its question, without the context and the system text.
        whole: A hash of its question with those.
        at_random: Whether it was part of a random sample.
        failed_by: The model that had failed it, if it was not drawn at random.
        failed_in: The uid of the run in which that model had.
    """

    question: str
    whole: str
    at_random: bool = False
    failed_by: str | None = None
    failed_in: str | None = None
