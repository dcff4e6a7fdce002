"""Grading a few answers without making a run."""

from collections.abc import Sequence

from evalcore.guard import Caller, call_policy
from evalcore.guard.batches import run_batch
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.jobs.planning.plan import require_servers
from evalcore.jobs.planning.scoring import resolve_scoring
from evalcore.records.datasets import Case, Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.options import RunOptions
from evalcore.records.results import Answer, Result, Score, status_and_score
from evalcore.scorers.batch import AnsweredCase
from evalcore.scorers.grader import Grader
from evalcore.scorers.protocol import Cases
from evalcore.store import Store


def grade_only(
    store: Store,
    inputs: InputResolver,
    dataset: Dataset,
    cases: Cases,
    answers: Sequence[tuple[Case, Answer]],
    options: RunOptions,
) -> list[Result]:
    """The results that these answers would get. Only the spending is recorded."""
    settings = store.documents.settings()
    scoring, functions, _ = resolve_scoring(
        options, dataset, cases, inputs, ModelResolver(store), settings
    )
    judges = [scoring.judge] if scoring.judge else []
    require_servers(judges)
    grader = Grader(scoring, dataset, cases, functions)
    graded: list[tuple[Case, Answer, dict[str, Score]]] = [(*pair, {}) for pair in answers]

    async def work(caller: Caller, item: tuple[Case, Answer, dict[str, Score]]) -> None:
        await grader.grade(caller, AnsweredCase(*item[:2]), item[0].readable_input, item[2])

    policy = call_policy(options, judges, settings.monthly)
    if stopped := run_batch(store, policy, graded, len(graded), work, functions=functions).stopped:
        raise EvalcoreError(stopped)
    return [
        Result(
            case.position,
            0,
            case.key,
            answer,
            scores,
            *status_and_score(answer, scores, scoring.threshold),
            "",
        )
        for case, answer, scores in graded
    ]
