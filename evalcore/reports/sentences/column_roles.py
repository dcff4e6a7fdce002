"""The lines that say what each column of a dataset is for."""

from collections.abc import Iterable

from evalcore.records.columns import ROLES, Role
from evalcore.records.datasets import Dataset
from evalcore.records.text import listing, quoted
from evalcore.reports.notation import scale_text

_TITLES: dict[Role, str] = {
    "accepted": "Also accepted",
    "variant": "Variant of the model",
    "system": "System text",
    "option": "Options",
    "choice": "Choice between two answers",
    "seconds": "Latency in seconds",
    "milliseconds": "Latency in milliseconds",
}
_LISTED_APART: tuple[Role, ...] = ("id", "input", "expected", "output", "score", "grade", "other")
_MOST_NAMES = 100


def role_lines(dataset: Dataset) -> list[str]:
    """A line for each role that a column has, and for each of the main ones that none has."""
    columns = dataset.columns
    lines = [
        _line("Id", [columns.id]),
        _line("Input", [columns.input]),
        _line("Expected", [columns.expected]),
        _line("Recorded outputs", dataset.outputs),
    ]
    if columns.model:
        lines.append(_line("Column of models", [columns.model]))
    if output_columns := [name for name in columns.outputs or () if name not in dataset.outputs]:
        lines.append(_line("Column of outputs", output_columns))
    for role in ROLES:
        if role not in _LISTED_APART and (names := columns.having(role)):
            lines += _lines_by_owner(dataset, role, names)
    for title, scales in (("Score", dataset.scores), ("People's grade", dataset.grades)):
        for name, scale in scales.items():
            held_in = [
                each for each in columns.having("score", "grade") if columns.name_of(each) == name
            ]
            lines.append(f"{_line(title, held_in or [name])} ({scale_text(scale)})")
    with_role = {
        columns.name_of(name) for name in columns.roles if name not in columns.having("other")
    }
    if own := [name for name in dataset.answer_columns if name not in with_role]:
        lines.append(_line("Each answer's own", own))
    return [*lines, _line("Metadata", [name for name in dataset.metadata if name not in with_role])]


def _lines_by_owner(dataset: Dataset, role: Role, names: list[str]) -> list[str]:
    """The line of a role. Among several models, it says whose each context or list of ids is."""
    title, columns = _TITLES.get(role, role.capitalize()), dataset.columns
    if role not in ("context", "retrieved ids", "tool calls") or len(dataset.outputs) < 2:
        return [_line(title, names)]
    by_owner: dict[str, list[str]] = {}
    for name in names:
        of = columns.roles[name].of
        if columns.name_of(name) not in dataset.answer_columns:
            owner = "all the models"
        elif (model := columns.model_names.get(of, of)) in dataset.outputs:
            owner = quoted(model)
        else:
            owner = "each answer"
        by_owner.setdefault(owner, []).append(name)
    if list(by_owner) == ["all the models"] and len(names) == 1:
        return [_line(title, names)]
    return [_line(f"{title} of {owner}", own) for owner, own in by_owner.items()]


def _line(title: str, names: Iterable[str | None]) -> str:
    return f"{title}: {listing(filter(None, names), _MOST_NAMES) or 'none'}"
