"""Blind review, and votes made elsewhere."""

from collections.abc import Sequence
from typing import Literal

from evalcore.analysis.automatic_grading import is_graded_automatically
from evalcore.analysis.marked_rates import marked_rate
from evalcore.analysis.metrics import has_scores
from evalcore.analysis.pairing import Pairings
from evalcore.analysis.trust import trust
from evalcore.analysis.trust_records import Trust
from evalcore.datasets.dataset_votes import has_choices, is_checked_by_grades
from evalcore.records.errors import EvalcoreError
from evalcore.records.run_names import dataset_labels, with_dataset
from evalcore.records.runs import Run
from evalcore.reports.sentences.marked_rates import marked_rate_text
from evalcore.reports.sentences.samples import with_sample
from evalcore.reports.sentences.trust import describe_trust
from evalcore.store import Store
from evalcore.workspace.review_sessions import (
    ChoosingSession,
    DecidingSession,
    MarkingSession,
    ReviewSession,
)
from evalcore.workspace.vote_files import VoteFiles

ReviewKind = Literal["choose", "mark", "decide"]
_SESSIONS: dict[ReviewKind, type[ReviewSession]] = {
    "choose": ChoosingSession,
    "mark": MarkingSession,
    "decide": DecidingSession,
}


def review_kinds(runs: Sequence[Run]) -> list[ReviewKind]:
    """Return the kinds of review that suit this number of runs, the usual one first."""
    if len(runs) == 1:
        return ["mark", "decide"]
    if len(runs) == 2:
        return ["choose", "mark", "decide"]
    return ["choose", "decide"] if runs else []


class Reviews(VoteFiles):
    """The votes of a workspace, by people and by judges. Each is stored as soon as it is cast."""

    def __init__(self, store: Store, pairings: Pairings) -> None:
        self._store = store
        self._pairings = pairings

    def session(
        self, runs: Sequence[Run], rater: str, kind: ReviewKind = "choose", *, shared: bool = False
    ) -> ReviewSession:
        """Begin or continue a person's review of some runs.

        Args:
            runs: The runs.
            rater: The reviewer's name.
            kind: "choose" the better of two answers, "mark" single answers as passes and fails, or
                "decide" the answers that no rule could score.
            shared: Whether to skip what anyone has reviewed.

        Raises:
            EvalcoreError: Nobody can review under that name, or the kind needs more or fewer runs.
        """
        if kind not in review_kinds(runs):
            raise EvalcoreError("Choosing needs two runs or more, and marking one run or two.")
        return _SESSIONS[kind](self._store, self._pairings, runs, rater, shared=shared)

    def marked_rates(self, runs: Sequence[Run]) -> list[str]:
        """State the pass rate by people's marks of each run that has marks and no scores."""
        datasets = dataset_labels(runs)
        lines = []
        for run in runs:
            if not has_scores(run) and (rate := marked_rate(self._pairings.of(run, run))):
                lines.append(with_dataset(marked_rate_text(rate), run, datasets))
        return lines

    def trust(self, a: Run, b: Run | None = None, judge: str | None = None) -> Trust:
        """How far people agree with the automatic grading of one run or two, and corrected figures.

        `judge` is the name of one of the result's `graders`, to be checked in place of the main one.
        """
        pairing = self._pairings.of(a, b or a)
        found = describe_trust(trust(pairing, judge))
        if not found.corrected_verdict:
            return found
        return found.replace(corrected_verdict=with_sample(found.corrected_verdict, pairing.sample))

    def runs_with_choices(self, runs: Sequence[Run]) -> list[Run]:
        """Those of some runs with an answer that a person has compared with another."""
        voted = self._store.votes.runs_voted_on(marks=False)
        return [run for run in runs if run.results_id in voted or has_choices(run.dataset)]

    def runs_to_check(self, runs: Sequence[Run]) -> list[Run]:
        """Those of some runs that were graded automatically, and have people's marks or grades."""
        marked = self._store.votes.runs_voted_on(marks=True)
        return [
            run
            for run in runs
            if is_graded_automatically(run)
            and (run.results_id in marked or is_checked_by_grades(run))
        ]

    def revision(self) -> tuple[int, int, int]:
        """Numbers that change whenever a vote is cast or removed, or a dataset brings some."""
        return self._store.votes.revision()
