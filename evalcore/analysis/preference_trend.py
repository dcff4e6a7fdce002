"""Each run's win rate against a baseline, by the votes of one rater."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalcore.analysis.matchups import raters_among, values_by, votes_against
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.preference import find_rater
from evalcore.records.runs import Run
from evalcore.store import Store


@dataclass(frozen=True)
class VotesAgainstBaseline:
    """What one rater made of some runs' answers beside those of the baseline, which is A."""

    rater: str | None
    """None if nobody has voted."""
    raters: tuple[str, ...]
    """Everyone who has voted, with the default rater first."""
    values: dict[str, PairedValues]
    """By the id of each run on which some of the rater's votes count."""


def votes_against_baseline(
    store: Store, baseline: Run, runs: Sequence[Run], rater_name: str | None = None
) -> VotesAgainstBaseline:
    """Read one rater's votes. By default that is whoever has voted on the most runs.

    Raises an EvalcoreError if others have voted, but not the rater that is named.
    """
    listed = [baseline, *(run for run in runs if not run.live)]
    votes = votes_against(store, listed, 0, range(1, len(listed)))
    raters = raters_among(votes.values())
    if not raters:
        return VotesAgainstBaseline(rater=None, raters=(), values={})
    by_rater = {rater: values_by(rater, votes) for rater in raters}
    usual = max(raters, key=lambda rater: len(by_rater[rater]))
    rater = find_rater(rater_name, raters) if rater_name else usual
    return VotesAgainstBaseline(
        rater=rater.name,
        raters=tuple(dict.fromkeys(each.name for each in (usual, *raters))),
        values={listed[b].id: values for (_, b), values in by_rater[rater].items()},
    )
