"""Choosing the earlier runs that each cell of a suite is held against."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evalcore.analysis.suites.records import MOST_LACKING
from evalcore.records.runs import Run
from evalcore.records.suites import SuiteRound

_MOST_VERSIONS = 4
"""Answers that were copied through this many versions of a file are no longer news."""


class LastTimes(NamedTuple):
    """The ids of a cell's earlier runs. One that broke off is never among them."""

    latest: str
    before_gaps: str | None
    """The run of the last round without gaps, if `latest` is from a later one that had some."""
    other_versions: tuple[str, ...]
    """For recorded answers, a run of each earlier version of their dataset, newest first."""

    @property
    def run_ids(self) -> list[str]:
        """All the ids."""
        return [each for each in (self.latest, self.before_gaps, *self.other_versions) if each]


def last_times(
    suite_round: SuiteRound, earlier_rounds: Sequence[SuiteRound], runs: Mapping[str, Run]
) -> dict[tuple[str, str], LastTimes]:
    """Find the earlier runs of each cell that has any, by dataset and model.

    A round with gaps is often run again and never read, so it must not hide a change. Only the first
    round without gaps looks past it, or one lasting gap would have a change marked every time.
    """
    newest_first = sorted(earlier_rounds, key=lambda each: each.created_at, reverse=True)
    without_gaps = [each for each in newest_first if not _has_gaps(each, runs)]
    if _has_gaps(suite_round, runs):
        without_gaps = []
    found = {}
    for column in suite_round.columns:
        for model in suite_round.models:
            earlier = list(_whole_runs(newest_first, column.name, model, runs))
            if not earlier:
                continue
            latest = earlier[0]
            before_gaps = next(_whole_runs(without_gaps, column.name, model, runs), latest)
            found[column.name, model] = LastTimes(
                latest=latest.id,
                before_gaps=None if before_gaps.id == latest.id else before_gaps.id,
                other_versions=_other_versions(earlier),
            )
    return found


def _has_gaps(suite_round: SuiteRound, runs: Mapping[str, Run]) -> bool:
    own = [runs[run_id] for run_id in suite_round.run_ids if run_id in runs]
    return any((run.live or run.can_resume) and not _is_whole(run) for run in own)


def _whole_runs(
    rounds: Sequence[SuiteRound], dataset: str, model: str, runs: Mapping[str, Run]
) -> Iterator[Run]:
    """Yield a cell's runs in some rounds, in the order of those."""
    for each in rounds:
        for column in each.columns:
            run = runs.get(column.runs.get(model, ""))
            if column.name == dataset and run and _is_whole(run):
                yield run


def _is_whole(run: Run) -> bool:
    """Whether a run has ended with nearly all its answers, so that a later one can be held to it."""
    answers = run.totals.results - run.totals.errors
    is_graded = run.totals.scores.n or run.retrieval
    return bool(is_graded) and not run.live and answers >= (1 - MOST_LACKING) * run.planned


def _other_versions(earlier: Sequence[Run]) -> tuple[str, ...]:
    by_version: dict[str, str] = {}
    for run in earlier:
        if run.spec.model.source == "recorded":
            by_version.setdefault(run.dataset.fingerprint, run.id)
    return tuple(by_version.values())[1 : 1 + _MOST_VERSIONS]
