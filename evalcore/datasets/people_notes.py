"""The columns in which the people who graded a file wrote why."""

from collections.abc import Iterable, Sequence

from evalcore.datasets.choices import is_judge_column
from evalcore.datasets.roles.vocabulary import PERSON, split_words
from evalcore.records.datasets import Case, Dataset

_NOTE = frozenset("note notes comment comments remark remarks feedback".split())
_REASON = frozenset(
    "reason reasons reasoning rationale explanation justification critique why".split()
)
"""These can also be a model's reasoning or a worked solution, so the name must say whose they are."""
_OF_A_VERDICT = PERSON | frozenset(
    "grade grader rating verdict label fail failure review qa preference choice".split()
)
_NOT_OF_THE_GRADER = frozenset(
    "model llm ai bot auto system customer client patient clinical case ticket release".split()
)


def note_columns(dataset: Dataset) -> list[str]:
    """Return the other columns whose names say that they hold a reviewer's remarks."""
    parts_of_question = dataset.columns.names_of(
        "context", "instruction", "system", "option", "tools"
    )
    names = dict.fromkeys([*dataset.metadata, *dataset.answer_columns])
    return [name for name in names if name not in parts_of_question and _is_note(name)]


def notes_on(case: Case, own_columns: Iterable[tuple[str, str]], columns: Sequence[str]) -> str:
    """Join a row's cells in the `note_columns`. An answer's own columns come before its case's."""
    if not columns:
        return ""
    cells = case.metadata | dict(own_columns)
    return " ".join(text for name in columns if (text := cells.get(name, "").strip()))


def _is_note(name: str) -> bool:
    words = set(split_words(name))
    if is_judge_column(name) or words & _NOT_OF_THE_GRADER:
        return False
    return bool(words & _NOTE) or bool(words & _REASON and words & _OF_A_VERDICT)
