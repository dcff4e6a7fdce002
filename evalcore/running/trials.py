"""Grading a few answers without making a run."""

from collections.abc import Sequence

from evalcore.guard import Caller, call_policy
from evalcore.guard.batches import run_batch
from evalcore.records.datasets import Case, Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.options import RunOptions
from evalcore.records.results import Answer, Result, Score
from evalcore.running.catalog import Catalog
from evalcore.running.library import Library
from evalcore.running.planning import require_servers
from evalcore.running.yardstick import yardstick
from evalcore.scoring.base import Cases
from evalcore.scoring.grader import Grader, outcome
from evalcore.store import Store


def grade_only(
    store: Store,
    library: Library,
    dataset: Dataset,
    cases: Cases,
    answers: Sequence[tuple[Case, Answer]],
    options: RunOptions,
) -> list[Result]:
    """The results that these answers would get. Only the spending is recorded."""
    settings = store.documents.settings()
    scoring, functions, _ = yardstick(options, dataset, cases, library, Catalog(store), settings)
    judges = [scoring.judge] if scoring.judge else []
    require_servers(judges)
    grader = Grader(scoring, dataset, cases, functions)
    graded: list[tuple[Case, Answer, dict[str, Score]]] = [(*pair, {}) for pair in answers]

    async def work(caller: Caller, item: tuple[Case, Answer, dict[str, Score]]) -> None:
        await grader.grade(caller, item[0], item[0].readable_input, *item[1:])

    policy = call_policy(options, judges, settings.monthly)
    if stopped := run_batch(store, policy, graded, len(graded), work, functions=functions).stopped:
        raise EvalcoreError(stopped)
    return [
        Result(case.position, 0, case.key, answer, scores, *outcome(scores, scoring.threshold), "")
        for case, answer, scores in graded
    ]
