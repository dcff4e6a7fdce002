"""Checking that a live model will be sent enough of each question for its score to mean something."""

import re
from collections.abc import Iterator
from itertools import islice

from evalcore.jobs.planning.plan import Plan
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.models import Model
from evalcore.records.questions import part_variables, prompt_template
from evalcore.records.text import fold, listing
from evalcore.records.whole_question import part_columns
from evalcore.scorers.proposal import PROPOSAL_CASES

_OPTION_LETTER = re.compile(r"\(?([a-j])[).]?", re.IGNORECASE)
_LETTER_IN_PROMPT = re.compile(r"\b[A-HJ]\b|\b[a-j](?=[).:,]| or\b)|(?<=\bor )[a-j]\b")
_NEARLY_ALL = 0.9


def require_options_shown(plan: Plan, models: list[Model]) -> None:
    """Refuse to ask a model for the letter of an option when it would be shown no options."""
    live = [model for model in models if model.source != "recorded"]
    if not live:
        return
    cases = [case for case in islice(plan.cases(), PROPOSAL_CASES) if case.answers]
    matches = (_OPTION_LETTER.fullmatch(case.answers[0].strip()) for case in cases)
    letters = [match[1].upper() for match in matches if match]
    if len(set(letters)) < 2 or len(letters) < _NEARLY_ALL * len(cases):
        return
    if any(case.question.options or case.right_letters for case in cases):
        return
    dataset = plan.dataset
    for model in live:
        prompts = PromptBuilder(model, dataset)
        if prompts.placed_columns.intersection(dataset.metadata):
            continue  # The user's own template may place the options.
        texts = [f"{model.system or ''}\n{prompts.task(case).transcript}" for case in cases]
        if 2 * sum(len(set(_LETTER_IN_PROMPT.findall(text))) > 1 for text in texts) >= len(texts):
            continue
        others = f" Its other columns are {listing(dataset.metadata)}." if dataset.metadata else ""
        raise EvalcoreError(
            f"The expected answers of {dataset.name} are the letters {listing(sorted(set(letters)))}"
            f", but “{model.label}” would be shown no options to choose from.{others} Choose the "
            f"columns that hold the options ({Hint.OPTION}), or say in the prompt what the letters "
            f"stand for ({Hint.PROMPT})."
        )


def check_prompts(plan: Plan, models: list[Model]) -> list[str]:
    """Return what the user should know about the prompts of the models that will be asked."""
    live = [model for model in models if model.source != "recorded"]
    notes = [note for model in live if model.prompt for note in _check_template(plan, model)]
    notes += [note for model in live for note in _check_system_text(plan.dataset, model)]
    dataset = plan.dataset
    contexts = part_columns(dataset.columns, dataset.metadata).context
    own = [name for name in contexts if name not in dataset.metadata]
    if live and own:
        gets = "only the context that all answers share" if own != list(contexts) else "no context"
        notes.append(
            f"Each recorded answer has its own {listing(own)}, which is sent to no other model. "
            f"{listing(model.label for model in live)} will get the question with {gets}."
        )
    return notes


def placed_answer_key(model: Model, dataset: Dataset) -> str | None:
    """The name under which a model's prompt holds the expected answer, if it holds that."""
    if not dataset.columns.expected:
        return None
    names = {dataset.columns.expected, "expected"}.difference(dataset.metadata, dataset.outputs)
    return min(names & PromptBuilder(model, dataset).placed_columns, default=None)


def left_out_question_note(model: Model, dataset: Dataset) -> str | None:
    """A warning if a model's template does not place the column that holds the question."""
    column = dataset.columns.input
    if not model.prompt or not column:
        return None
    name = column if "input" in dataset.metadata else "input"
    if PromptBuilder(model, dataset).placed_columns & {column, name}:
        return None
    whose = f"The prompt of “{model.label}”" if model.label else "This prompt"
    return (
        f"{whose} leaves out the question, which is in the column “{column}”. To send it, add "
        f"{{{name}}}."
    )


def _check_system_text(dataset: Dataset, model: Model) -> Iterator[str]:
    if named := prompt_template(model.system or "", dataset).columns:
        yield (
            f"The system text of “{model.label}” is sent as it is written, so {{{named[0]}}} is not "
            f"filled in there. Columns belong in the prompt ({Hint.PROMPT})."
        )


def _check_template(plan: Plan, model: Model) -> Iterator[str]:
    dataset = plan.dataset
    parts = part_columns(dataset.columns, dataset.metadata)
    prompts = PromptBuilder(model, dataset)

    if column := placed_answer_key(model, dataset):
        yield (
            f"The prompt of “{model.label}” holds {{{column}}}, so the model is shown the expected "
            "answer, and can pass by copying it."
        )
    if note := left_out_question_note(model, dataset):
        yield note
    if parts.options and any(map(prompts.leaves_out_options, plan.cases())):
        yield f"The prompt of “{model.label}” does not place the options, so they are sent after it."
    if parts.instruction and any(map(prompts.leaves_out_instruction, plan.cases())):
        yield (
            f"The prompt of “{model.label}” does not place the instruction, so that is sent "
            "before it."
        )
    contexts = [
        name
        for name in parts.context
        if name in dataset.metadata and name not in prompts.placed_columns
    ]
    if contexts and any(case.question.contexts for case in plan.cases()):
        yield (
            f"The prompt of “{model.label}” leaves out {listing(contexts)}, so it answers without "
            f"that context. To send it, add {_placeholders(plan, 'context', contexts)} to the "
            f"prompt ({Hint.PROMPT})."
        )


def _placeholders(plan: Plan, part: str, columns: list[str]) -> str:
    """What a template must name to place a part."""
    if part in map(fold, part_variables(plan.dataset)):
        return f"{{{part}}}"
    return " and ".join(f"{{{name}}}" for name in columns)
