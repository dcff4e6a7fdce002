"""Refusing a run whose models, scoring and dataset do not go together."""

from collections.abc import Collection, Sequence

from evalcore.datasets.roles.contexts import ideal_contexts
from evalcore.jobs.planning.plan import Plan
from evalcore.providers.registry import takes_base_url
from evalcore.records.datasets import CONTEXT, Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.models import Model
from evalcore.records.options import RunOptions
from evalcore.records.rubrics import Rubric
from evalcore.records.scoring import Scoring
from evalcore.records.templates import Template
from evalcore.records.text import find_name, listing
from evalcore.records.whole_question import part_columns
from evalcore.scorers.judges.rubric import rubric_template
from evalcore.scorers.proposal import fine_tuning_target

_FIGURE_BY_SCORER = {"latency": "latency_ms", "cost": "cost_usd"}
"""The scorers that read no text, each with the field of a recorded answer that it reads."""


def require_consistent(options: RunOptions, models: list[Model], scoring: Scoring) -> None:
    """Refuse options that do not suit the chosen models."""
    if options.stop_early and len(models) != 2:
        raise EvalcoreError(f"Stopping early compares two models, and there are {len(models)}.")
    if options.stop_early and scoring.main_file_score:
        raise EvalcoreError("The file already holds every score, so stopping early saves nothing.")
    require_use_of_base_url(options.base_url, [*models, scoring.judge] if scoring.judge else models)


def require_use_of_base_url(base_url: str | None, called: list[Model]) -> None:
    """Refuse a server's address that none of the models would take."""
    connections = [model.connection.name for model in called if model.connection]
    if base_url and connections and not any(map(takes_base_url, connections)):
        raise EvalcoreError(
            f"The server's address ({Hint.BASE_URL}) applies to compatible:NAME alone, and no model "
            "here is one. For another provider at another address, save a connection on the Models "
            "page."
        )


def require_inputs(dataset: Dataset, models: list[Model], scoring: Scoring) -> None:
    """Refuse to pay for calls about a file that has answers or scores, and no questions."""
    makes_calls = scoring.judge or any(model.source != "recorded" for model in models)
    if makes_calls and not dataset.columns.input:
        raise EvalcoreError(
            f"{dataset.name} has no questions, so no model or judge can be asked. Add the file "
            f"that has them, or choose their column ({Hint.INPUT})."
        )


def require_no_unused_target(dataset: Dataset, models: list[Model]) -> None:
    """Refuse to pay for answers that nothing scores, beside a column that may be what is expected."""
    column = fine_tuning_target(dataset)
    if column and all(model.source != "recorded" for model in models):
        raise EvalcoreError(
            f"Nothing would score the answers, because “{column}” in {dataset.name} is read as "
            "another model's answers. If it holds the right ones, as in a file for fine-tuning, "
            f"choose it as the expected answer ({Hint.EXPECTED}). Otherwise choose a judge "
            f"({Hint.JUDGE}), or store the answers without scores ({Hint.NO_SCORER})."
        )


def require_recorded_parts(plan: Plan, models: list[Model], scoring: Scoring) -> None:
    """Refuse to grade a text, a latency or a cost that the file does not hold."""
    recorded = [model.name for model in models if model.source == "recorded"]
    kinds = {spec.kind for spec in scoring.scorers}
    for kind, figure in _FIGURE_BY_SCORER.items():
        if kind not in kinds:
            continue
        if lacking := [name for name in recorded if not plan.has_recorded(name, figure)]:
            raise EvalcoreError(f"The outputs of {listing(lacking)} were recorded with no {kind}.")
    without_text = [name for name in recorded if name in plan.dataset.without_text]
    if without_text and (scoring.judge or kinds - _FIGURE_BY_SCORER.keys()):
        raise EvalcoreError(
            f"The file has the scores of {listing(without_text)} and not the answers, so there is "
            "no text for a scorer or a judge to grade. Leave them out to use the file's scores."
        )


def require_context(
    dataset: Dataset, rubric: Rubric, models: Sequence[Model], chosen: Collection[str] = ()
) -> None:
    """Refuse to check claims in a dataset that has no context to check them against.

    An ideal context is none, unless the user has `chosen` it as the one that the models were given.
    Where all the `models` return their own context, the dataset needs none.
    """
    if models and all(model.returns_context for model in models):
        return
    if CONTEXT in rubric_template(rubric, dataset.column_names).columns:
        placeholder = Template(f"{{{CONTEXT}}}", dataset.column_names)
        placeholder.require_known(f"The rubric “{rubric.name}”")
    if not rubric.checks_claims:
        return
    ideal = [name for name in ideal_contexts(dataset) if not find_name(name, chosen)]
    if ideal and dataset.outputs:
        raise EvalcoreError(
            f"The rubric “{rubric.name}” checks each answer against what its system retrieved, and "
            f"{dataset.name} has only the ideal context, in {listing(ideal)}. Add a column with "
            "what was retrieved. If the models really were given the ideal context, call its "
            "column “given_context”."
        )
    if dataset.columns.having("context"):
        return
    others = [*dataset.metadata, *dataset.answer_columns]
    candidates = f" Its other columns are {listing(others)}." if others else ""
    if lacking := [each.label for each in models if each.endpoint and not each.returns_context]:
        candidates += f" No path for a context is set in {listing(lacking)} either."
    raise EvalcoreError(
        f"The rubric “{rubric.name}” checks each answer against its context, and {dataset.name} "
        f"has none.{candidates} Choose the column that holds the documents ({Hint.CONTEXT})."
    )


def require_answer_columns(dataset: Dataset, models: list[Model], scoring: Scoring) -> None:
    """Refuse to judge a model's new answers by a column that only the recorded answers have."""
    if scoring.rubric is None:
        return
    contexts = part_columns(dataset.columns, dataset.metadata).context
    live = [model for model in models if model.source != "recorded"]
    without_context = [model.label for model in live if not model.returns_context]
    for rubric in (scoring.rubric, *scoring.case_rubrics.values()):
        named = rubric_template(rubric, dataset.column_names).columns
        if rubric.checks_claims and without_context and set(contexts).isdisjoint(dataset.metadata):
            raise EvalcoreError(
                f"The rubric “{rubric.name}” checks each answer against its own context, which "
                f"only the recorded answers have. {listing(without_context)} would be given none."
            )
        lacking = [column for column in named if column in dataset.answer_columns]
        if not without_context:
            lacking = [column for column in lacking if column not in (*contexts, CONTEXT)]
        if lacking and live:
            raise EvalcoreError(
                f"The rubric “{rubric.name}” names {listing(lacking)}, which only the recorded "
                f"answers have. It cannot judge the answers of {listing(model.label for model in live)}."
            )
