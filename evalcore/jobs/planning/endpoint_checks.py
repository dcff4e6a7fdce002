"""Telling a user which parts of the cases and which settings an endpoint is not sent as such."""

from collections.abc import Iterator
from itertools import islice

from evalcore.datasets.retrieval import relevant_id_columns
from evalcore.jobs.planning.endpoint_models import APPLIED_SETTINGS
from evalcore.jobs.planning.plan import Plan
from evalcore.jobs.planning.prompt_checks import placed_answer_key
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.records.endpoint_columns import Meanings, QuestionPart
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.models import Model, Settings
from evalcore.records.options import RunOptions
from evalcore.records.text import listing
from evalcore.records.whole_question import part_columns
from evalcore.scorers.proposal import PROPOSAL_CASES


def check_endpoints(plan: Plan, models: list[Model], options: RunOptions) -> list[str]:
    """Return what the user should know about the requests of the endpoints among some models.

    Raises:
        EvalcoreError: A model's prompt or system text has no place in its request.
    """
    notes: list[str] = []
    for model in models:
        if model.endpoint:
            notes += _check_request(plan, model)
            notes += _check_options(model, options)
    return notes


def _check_request(plan: Plan, model: Model) -> Iterator[str]:
    dataset, request = plan.dataset, f"The request of “{model.label}”"
    prompts = PromptBuilder(model, dataset)
    meanings = prompts.meanings
    assert meanings
    if not model.prompt and (column := placed_answer_key(model, dataset)):
        yield (
            f"{request} holds {{{column}}}, so the service is shown the expected answer, and can "
            "pass by copying it."
        )
    if model.returns_ids and not relevant_id_columns(dataset):
        yield (
            f"“{model.label}” returns the ids of its documents, but there is no hit rate, recall or "
            f"MRR without a column of the relevant ones ({Hint.RELEVANT})."
        )
    if dataset.expects_calls and model.endpoint and not model.endpoint.tool_calls:
        yield (
            f"Tool calls are expected, and “{model.label}” has no “tool_calls” path. Unless it writes "
            "its calls in its answer's text, every result will be an error."
        )
    if meanings.has(QuestionPart.INPUT, QuestionPart.MESSAGES):
        yield from _parts_sent_with_input(plan, model, prompts, meanings)
    elif model.prompt or (model.system and not meanings.has(QuestionPart.SYSTEM)):
        raise EvalcoreError(
            f"{request} has neither {{input}} nor {{messages}}, so its prompt or system text would "
            "not be sent. Add one of them."
        )
    else:
        yield (
            f"{request} leaves out the question, which is in the column “{dataset.columns.input}”. "
            "To send it, add {input}."
        )

    parts = part_columns(dataset.columns, dataset.metadata)
    unsent = set(parts.context).intersection(dataset.metadata) - prompts.placed_columns
    if unsent and not model.prompt and not model.returns_context:
        yield (
            f"{request} leaves out {listing(sorted(unsent))}, so it answers without that context. "
            f"To send it, add {{{min(unsent)}}}."
        )
    if (parts.tools or model.tools) and not meanings.has(QuestionPart.TOOLS):
        yield f"{request} has no {{tools}}, so the service can call only the tools that it has itself."


def _parts_sent_with_input(
    plan: Plan, model: Model, prompts: PromptBuilder, meanings: Meanings
) -> Iterator[str]:
    cases = list(islice(plan.cases(), PROPOSAL_CASES))
    unplaced = {}
    if not meanings.has(QuestionPart.MESSAGES):
        has_system = model.system or any(case.question.system for case in cases)
        if has_system and not meanings.has(QuestionPart.SYSTEM):
            unplaced["the system text"] = "{system}"
        if any(case.question.earlier for case in cases) and not meanings.has(QuestionPart.HISTORY):
            unplaced["the earlier turns of a conversation"] = "{history}"
        if not model.prompt and any(map(prompts.leaves_out_instruction, cases)):
            unplaced["the instruction"] = "{instruction}"
        if not model.prompt and any(map(prompts.leaves_out_options, cases)):
            unplaced["the options"] = "{options}"
    for part, placeholder in unplaced.items():
        yield f"The request of “{model.label}” has no {placeholder}, so {{input}} also holds {part}."


def _check_options(model: Model, options: RunOptions) -> Iterator[str]:
    unapplied = [name for name in Settings.chosen(options) if name not in APPLIED_SETTINGS]
    if unapplied:
        yield (
            f"“{model.label}” is an endpoint, so it is not sent {listing(unapplied)}. Its body holds "
            "all of its settings."
        )
    if options.price and not model.paid and model.price is None:
        yield f"“{model.label}” has no paths for its tokens, so the price cannot be applied to it."
    if options.budget_usd is not None and not model.paid and model.price is None:
        yield (
            f"“{model.label}” reports no cost, so the budget does not limit its calls. Only the "
            f"limit on calls does ({Hint.BUDGET_CALLS})."
        )
