"""Runs that an older version of a scorer graded, brought up to date from their stored answers."""

from collections.abc import Iterator, Sequence
from functools import partial

from evalcore.jobs.runs.corrections import follow, may_apply
from evalcore.records.corrections import corrected
from evalcore.records.results import Result
from evalcore.records.runs import Run
from evalcore.records.scoring import Scoring
from evalcore.scorers.rules.answer import RightAnswer
from evalcore.scorers.rules.tool_calls import ToolCalls
from evalcore.scorers.versions import Rescorer, is_outdated, up_to_date
from evalcore.store import Store
from evalcore.store.chunks import in_chunks
from evalcore.store.result_rows import result_chars
from evalcore.store.results import RunResult


def current(store: Store, run: Run, beside: Run | None = None) -> Run:
    """The run as today's rules score it. Its own stored results do not change, and nothing is paid.

    An old run that shares no scorer with the run `beside` it takes that run's scorer, if it is the
    default. So a baseline that chose no scorer keeps working when the default has changed.
    """
    old = run.spec.scoring
    if run.live or not is_outdated(old):
        return run
    scoring = up_to_date(old)
    # People corrected the scores of this run's own scorers, and another scorer would drop that.
    can_take_another = run.dataset.columns.expected and not run.totals.corrected
    if beside and can_take_another and _should_take(scoring, beside.spec.scoring):
        scoring = beside.spec.scoring
    return as_scored_by(store, run, scoring)


def as_scored_by(store: Store, run: Run, scoring: Scoring) -> Run:
    """The run's rescoring by some rules, which is worked out if it is not stored."""
    if stored := store.rescorings.find(run, scoring):
        return stored
    return store.rescorings.add(run, scoring, _rescored(store, run, scoring))


def all_current(store: Store, runs: Sequence[Run]) -> list[Run]:
    """Runs that are looked at together, each as `current` beside the newest that is up to date."""
    recent = [run for run in runs if not is_outdated(run.spec.scoring)]
    newest = max(recent, key=lambda run: run.created_at, default=None)
    return [current(store, run, newest) for run in runs]


def upgrade_in_place(store: Store, run: Run) -> Scoring:
    """Before a run is resumed, score its answers again, so that all are scored by the same rules."""
    scoring = up_to_date(run.spec.scoring)
    if is_outdated(run.spec.scoring):
        for batch in _rescored(store, run, scoring):
            store.results.save([RunResult(run, result) for result in batch], replace=True)
    return scoring


def _should_take(own: Scoring, other: Scoring) -> bool:
    shares_a_scorer = set(own.fingerprints.values()) & set(other.fingerprints.values())
    is_default = [spec.kind for spec in other.scorers] in ([RightAnswer.kind], [ToolCalls.kind])
    return is_default and other.needs_only_rules and not shares_a_scorer


def _rescored(store: Store, run: Run, scoring: Scoring) -> Iterator[list[Result]]:
    """The run's results as `scoring` grades them, in batches. People's corrections still stand."""
    cases = partial(store.datasets.cases, run.dataset, outputs=False)
    rescorer = Rescorer(run.spec.scoring, scoring, run.dataset, cases)
    view = run.replace(spec=run.spec.replace(scoring=scoring))
    latest = store.corrections.latest()

    def each_result() -> Iterator[Result]:
        for case, results in store.results.with_cases(run, store.results.positions(run.id)):
            for result in results:
                rescored = rescorer.rescore(
                    case, corrected(result, (), scoring), run.spec.model.tools
                )
                rescored = corrected(rescored, result.corrections, scoring)
                if may_apply(latest, view, rescored):
                    rescored = follow(latest.by_subject, view, case, rescored)
                yield rescored

    return in_chunks(each_result(), result_chars)
