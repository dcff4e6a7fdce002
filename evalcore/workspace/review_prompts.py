"""Showing a reviewer what the models were sent, as far as that does not tell them apart."""

from collections.abc import Sequence
from dataclasses import replace

from evalcore.analysis.review_tasks import ReviewTask
from evalcore.jobs.planning.prompts import PromptBuilder, shared_tools
from evalcore.records.runs import Run
from evalcore.records.tool_declarations import combined_tools


def with_prompts(task: ReviewTask, runs: Sequence[Run]) -> ReviewTask:
    """Add to a task's question the system prompt, template and tools that all the runs share."""
    systems = {run.spec.model.system or "" for run in runs}
    templates = {run.spec.model.prompt or "" for run in runs}
    question = task.question
    # A filled template holds the context, so it cannot stand for answers that each had their own.
    if len(templates) == 1 and any(templates) and not any(task.contexts):
        question = PromptBuilder(task.run.spec.model, task.run.dataset).task(task.pair.case)
    elif any(templates):
        question = replace(question, contexts=(*question.contexts, *_placed_cells(task, runs)))
    if len(systems) == 1:
        parts = [part for part in (*systems, question.system) if part]
        question = replace(question, system="\n\n".join(parts))
    models = [run.spec.model for run in runs]
    question = replace(question, tools=combined_tools(task.question.tools, shared_tools(models)))
    tools_differ = any(model.tools != models[0].tools for model in models)
    differ = len(systems) > 1 or len(templates) > 1 or tools_differ
    return replace(task, question=question, hides_prompts=task.hides_prompts or differ)


def _placed_cells(task: ReviewTask, runs: Sequence[Run]) -> list[tuple[str, str]]:
    """Return the cells that any run's template puts into its prompt, and the question lacks."""
    placed: set[str] = set()
    for run in runs:
        placed |= PromptBuilder(run.spec.model, run.dataset).placed_columns
    case = task.pair.case
    return [
        (name, text)
        for name, text in case.metadata.items()
        if name in placed and name not in case.parts.columns and text.strip()
    ]
