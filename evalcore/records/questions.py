"""What makes two cases the same question."""

from collections.abc import Sequence
from dataclasses import replace

from evalcore.records.datasets import Case, Dataset
from evalcore.records.endpoint_columns import meanings_for
from evalcore.records.endpoints import CONTEXT_COLUMN
from evalcore.records.models import Model
from evalcore.records.results import Answer
from evalcore.records.templates import Template
from evalcore.records.text import find_name, fold
from evalcore.records.whole_question import Question, part_columns

_CONTEXT_NAMES = frozenset(
    """context contexts retrievedcontext retrievedcontexts passage paragraph document documents
    article text story premise hypothesis table options choices a b c d system systemprompt
    instruction instructions input history image imageurl schema""".split()
)


def is_context(column: str) -> bool:
    """Whether a column's name says that it is a part of what a model is asked."""
    return fold(column) in _CONTEXT_NAMES


def prompt_columns(model: Model, dataset: Dataset) -> list[str]:
    """The columns that make up a case's full prompt, as `Dataset.cell` names them.

    The prompt behind recorded outputs is not known. It is taken to be the whole question with the
    columns that are named like a context. Another expected answer shows that it was another prompt.
    """
    input_column = dataset.columns.input or "input"
    parts = part_columns(dataset.columns, dataset.metadata)
    named = [input_column, *parts.columns]
    if model.source == "recorded":
        named += [dataset.columns.expected or "", *filter(is_context, dataset.metadata)]
    elif model.prompt:
        variables = part_variables(dataset)
        named = [*parts.system, *parts.tools]
        for name in prompt_template(model.prompt, dataset).columns:
            named += variables.get(name, [name])
    if model.endpoint:
        named += meanings_for(model.endpoint, dataset, template_names(dataset)).columns
    available = {input_column, *dataset.case_column_names}
    return [column for column in dict.fromkeys(named) if column in available]


def part_variables(dataset: Dataset) -> dict[str, tuple[str, ...]]:
    """The names by which a template can place a whole part of the question, with its columns.

    A column of the same name comes first, except that `{options}` always has the letters.
    """
    parts = part_columns(dataset.columns, dataset.metadata)
    by_name = {
        "instruction": parts.instruction,
        "system": parts.system,
        "context": parts.context,
        "options": parts.options,
    }
    variables = {}
    for name, columns in by_name.items():
        present = tuple(column for column in columns if column in dataset.metadata)
        column = find_name(name, dataset.case_column_names)
        if present and column is None:
            variables[name] = present
        elif name == "options" and column and column in present:
            variables[column] = present
    return variables


def template_names(dataset: Dataset) -> list[str]:
    """The names that a prompt template can use."""
    return list(dict.fromkeys([*dataset.case_column_names, *part_variables(dataset)]))


def offered_variables(dataset: Dataset) -> list[str]:
    """The names to offer for a prompt: each column once, and never the expected answer."""
    left_out = {dataset.columns.expected, "expected", dataset.columns.id, "id"}
    if "input" not in dataset.metadata:
        left_out.add(dataset.columns.input)
    names = [name for name in template_names(dataset) if name == "input" or name not in left_out]
    return names or ["input"]


def starting_template(dataset: Dataset) -> str:
    """A template that leaves out nothing of what is sent when there is no template."""
    contexts = part_columns(dataset.columns, dataset.metadata).context
    names = [name for name in contexts if name in dataset.metadata]
    if "context" in part_variables(dataset):
        names = ["context"]
    names.append((dataset.columns.input or "input") if "input" in dataset.metadata else "input")
    return "\n\n".join(f"{{{name}}}" for name in names)


def prompt_template(text: str, dataset: Dataset) -> Template:
    """Read a prompt template for a dataset."""
    return Template(text, template_names(dataset))


def split_contexts(case: Case, answers: Sequence[Answer]) -> tuple[Question, list[Question]]:
    """Tell the contexts that all of some answers were given from those that are one answer's own.

    Returns:
        The case's question with the shared contexts, and for each answer the same with its own.
    """
    asked = [case.with_columns(answer.columns).question for answer in answers]
    shared = [each for each in asked[0].contexts if all(each in other.contexts for other in asked)]
    own = [
        question.with_contexts(each for each in question.contexts if each not in shared)
        for question in asked
    ]
    return case.question.with_contexts(shared), own


def with_own_context(answer: Answer, shown: Case, own: Case) -> Answer:
    """Give an answer the context of its `own` case, where it is `shown` under another dataset's."""
    if own is shown or not shown.parts.context or CONTEXT_COLUMN in answer.columns:
        return answer
    question = own.with_columns(answer.columns).question
    if own.parts.context == shown.parts.context:
        texts = dict(question.contexts)
        if question.contexts == shown.question.contexts:
            return answer
    else:
        texts = {shown.parts.context[0]: question.context}
    columns = {name: texts.get(name, "") for name in shown.parts.context}
    return replace(answer, columns={**answer.columns, **columns})
