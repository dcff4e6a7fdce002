"""Checking that a live model will be sent enough of each question for its score to mean something."""

from collections.abc import Iterator

from evalcore.jobs.planning.plan import Plan
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.models import Model
from evalcore.records.option_cells import holds_labels
from evalcore.records.questions import part_variables
from evalcore.records.text import fold, listing
from evalcore.records.whole_question import part_columns


def check_prompts(plan: Plan, models: list[Model]) -> list[str]:
    """Return what the user should know about the prompts of the models that will be asked.

    Raises:
        EvalcoreError: A template leaves out the instruction or the options.
    """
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

    def left_out(columns: tuple[str, ...]) -> list[str]:
        present = [name for name in columns if name in dataset.metadata]
        return [name for name in present if name not in prompts.placed_columns]

    options = [name for name in left_out(parts.options) if not holds_labels(name)]
    if parts.expected_as == "added" and not prompts.places("options"):
        options = list(parts.options)  # Only the lettered list has the right answer among them.
    if options and any(case.question.options for case in plan.cases()):
        raise _refusal(plan, model, "options", options)
    instructions = left_out(parts.instruction)
    if instructions and not _is_in_template(plan, model):
        raise _refusal(plan, model, "instruction", instructions)
    contexts = left_out(parts.context)
    if contexts and any(case.question.contexts for case in plan.cases()):
        yield (
            f"The prompt of “{model.label}” leaves out {listing(contexts)}, so it answers without "
            f"that context. To send it, add {_placeholders(plan, 'context', contexts)} to the "
            f"prompt ({Hint.PROMPT})."
        )


def _is_in_template(plan: Plan, model: Model) -> bool:
    """Whether the model's own texts spell out the instruction of every case."""
    own_texts = f"{model.system}\n{model.prompt}"
    return all(case.question.instruction in own_texts for case in plan.cases())


def _refusal(plan: Plan, model: Model, part: str, columns: list[str]) -> EvalcoreError:
    return EvalcoreError(
        f"The prompt of “{model.label}” leaves out the {part} in {listing(columns)}, so its score "
        f"would mean nothing. Add {_placeholders(plan, part, columns)} to the prompt "
        f"({Hint.PROMPT}), or leave the prompt empty to send the whole question."
    )


def _placeholders(plan: Plan, part: str, columns: list[str]) -> str:
    """What a template must name to place a part."""
    if part in map(fold, part_variables(plan.dataset)):
        return f"{{{part}}}"
    return " and ".join(f"{{{name}}}" for name in columns)
