"""Checking that a live model will be sent enough of each question for its score to mean something."""

from collections.abc import Iterator

from evalcore.jobs.planning.plan import Plan
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.records.hints import Hint
from evalcore.records.models import Model
from evalcore.records.questions import part_variables
from evalcore.records.text import fold, listing
from evalcore.records.whole_question import part_columns


def check_prompts(plan: Plan, models: list[Model]) -> list[str]:
    """Return what the user should know about the prompts of the models that will be asked."""
    live = [model for model in models if model.source != "recorded"]
    notes = [note for model in live if model.prompt for note in _check_template(plan, model)]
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


def _check_template(plan: Plan, model: Model) -> Iterator[str]:
    dataset = plan.dataset
    parts = part_columns(dataset.columns, dataset.metadata)
    prompts = PromptBuilder(model, dataset)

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
