"""Choosing which of a file's own scores decides pass and fail, and naming those beside it."""

from collections.abc import Sequence
from itertools import islice

from evalcore.datasets.dataset_votes import grades_are_scores
from evalcore.datasets.retrieval import has_live_ids
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.models import Model
from evalcore.records.options import RunOptions, asks_for_judge
from evalcore.records.results import CHECKS, JUDGE
from evalcore.records.scoring import FILE_PREFIX, FileScore, Scoring
from evalcore.records.text import find_name, fold, listing, quoted, unique
from evalcore.scorers.proposal import (
    NO_SCORER,
    PROPOSAL_CASES,
    has_only_retrieval,
    is_graded_by_file,
    requested_score,
)
from evalcore.scorers.protocol import Cases
from evalcore.scorers.retrieval import RETRIEVAL_SCORES

_METRIC_NAMES = ("score", "passrate", "preference", JUDGE, CHECKS)
"""The names, once folded, that already mean something else as a metric."""


def deciding_score(
    options: RunOptions, dataset: Dataset, cases: Cases, models: Sequence[Model]
) -> tuple[str | None, RunOptions]:
    """The file's score that decides pass and fail, if one does, and the options without it.

    Raises:
        EvalcoreError: If the user chose a score that the file lacks, or chose it for new answers.
    """
    generating = [model.label for model in models if model.source != "recorded"]
    requested, others = [], []
    for choice in options.scorers:
        if (name := requested_score(choice)) is not None:
            requested.append(name)
        else:
            others.append(choice)
    if not requested:
        if others or generating or asks_for_judge(options):
            return None, options
        first_cases = list(islice(cases(), PROPOSAL_CASES))
        if has_only_retrieval(dataset, first_cases):
            if all(model.name in dataset.without_text for model in models):
                return RETRIEVAL_SCORES[0].column, options
            # A hit says nothing about an answer, so it must not pass one.
            return None, options.replace(scorers=(NO_SCORER,))
        if not is_graded_by_file(dataset, first_cases):
            return None, options
    if len(set(requested)) > 1:
        raise EvalcoreError("Only one of the file's scores can decide. The others stand beside it.")
    if requested and (score := _live_retrieval_score(dataset, models, requested[0])):
        return score, options.replace(scorers=tuple(others))
    if not dataset.scores and not (dataset.retrieval and any(requested)):
        raise EvalcoreError(f"{dataset.name} has no scores of its own ({Hint.SCORE}).")
    if generating:
        raise EvalcoreError(
            f"The file's scores are about its own answers, so they cannot grade those of "
            f"{listing(generating)}. Choose another scorer ({Hint.SCORER}) or a judge ({Hint.JUDGE})."
        )
    names_a_grade = not any(requested) or dataset.score_named(requested[0])
    if grades_are_scores(dataset) and names_a_grade and (others or asks_for_judge(options)):
        # People's grades check the grading. As a part of it, they would always agree with it.
        return None, options.replace(scorers=tuple(others))
    if any(requested):
        score = _find_score(dataset, requested[0])
    elif options.scores and (named := dataset.score_named(options.scores[0])):
        score = named  # A stored dataset can have its scores in another order.
    else:
        score = next(iter(dataset.scores))
    return score, options.replace(scorers=tuple(others))


def _live_retrieval_score(dataset: Dataset, models: Sequence[Model], wanted: str) -> str | None:
    """The retrieval score of that name, if all the models are endpoints that return their ids."""
    if all(has_live_ids(dataset, model) for model in models):
        for spec in RETRIEVAL_SCORES:
            if find_name(wanted, [spec.name, spec.column]):
                return spec.column
    return None


def _find_score(dataset: Dataset, wanted: str) -> str:
    name = dataset.score_named(wanted)
    retrieval = RETRIEVAL_SCORES if dataset.retrieval else ()
    for spec in retrieval:
        if name is None and find_name(wanted, [spec.name, spec.column]):
            name = spec.column
    if name is None:
        names = [*dataset.scores, *(spec.name for spec in retrieval)]
        raise EvalcoreError(
            f"{dataset.name} has no score {quoted(wanted)}. Its scores are {listing(names)}."
        )
    return name


def measures_retrieval(dataset: Dataset, model: Model) -> bool:
    """Whether a model's ids are known, from the file or from its own replies."""
    return bool(dataset.retriever_of(model)) or has_live_ids(dataset, model)


def with_file_scores(
    scoring: Scoring, dataset: Dataset, models: Sequence[Model], deciding: str | None
) -> Scoring:
    """Add all the file's scores to a scoring, with the one that decides first."""
    taken = set(scoring.fingerprints)
    retrieval = [
        spec.replace(name=unique(spec.name, taken), decides=spec.column == deciding)
        for spec in RETRIEVAL_SCORES
        if dataset.retrieval or any(has_live_ids(dataset, model) for model in models)
    ]
    reserved = {*_METRIC_NAMES, *(fold(spec.name) for spec in retrieval)}
    specs = []
    for column in sorted(dataset.scores, key=lambda column: column != deciding):
        # Where it alone decides, a file's "score" is the very metric that has that name.
        is_the_score = fold(column) == "score" and column == deciding and scoring.is_empty
        clashes = column in taken or fold(column) in reserved or column.startswith(f"{JUDGE}.")
        name = FILE_PREFIX + column if clashes and not is_the_score else column
        specs.append(
            FileScore(
                name=unique(name, taken),
                column=column,
                scale=dataset.scores[column],
                decides=column == deciding,
            )
        )
    in_order = sorted([*specs, *retrieval], key=lambda spec: not spec.decides)
    return scoring.replace(file_scores=tuple(in_order))


def without_grades(dataset: Dataset, models: Sequence[Model]) -> Scoring:
    """The scoring of answers that nothing grades. It still measures what was retrieved for them."""
    is_measured = any(measures_retrieval(dataset, model) for model in models)
    return Scoring(file_scores=RETRIEVAL_SCORES if is_measured else ())
