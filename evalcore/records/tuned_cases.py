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
