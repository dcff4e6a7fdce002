"""What makes two cases the same question."""

from evalcore.records.datasets import Dataset
from evalcore.records.models import Model
from evalcore.records.templates import Template
from evalcore.records.text import fold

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

    The prompt behind recorded outputs is not known. It is taken to be the input with the columns
    that are named like a context, and another expected answer shows that it was another prompt.
    """
    input_column = dataset.columns.input or "input"
    if model.source == "recorded":
        known = (input_column, dataset.columns.expected, *filter(is_context, dataset.metadata))
        return [column for column in known if column]
    if model.prompt:
        return Template(model.prompt, dataset.case_column_names).columns
    return [input_column]
