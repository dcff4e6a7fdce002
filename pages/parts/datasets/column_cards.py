"""Each column of an uploaded file as a card: its role, which can be changed, and its first cells."""

import math

import streamlit as st

from evalcore.datasets import Table
from evalcore.records.columns import ANSWER_ROLES, ColumnRole, Columns, Role
from evalcore.records.text import clip, count, markdown_text
from evalcore.reports.sentences.datasets import ROLE_LABELS
from pages.common import show
from pages.parts.datasets.controls import offering, showing
from pages.parts.datasets.dropped_files import DroppedFile

_ROWS_SHOWN = 3
_MAX_CELL_CHARS = 300
_COLUMNS_PER_PAGE = 40
_ROLES_WITH_A_MODEL: tuple[Role, ...] = (
    *ANSWER_ROLES,
    "context",
    "retrieved ids",
    "tool calls",
    "model",
)
_ROLES_WITH_A_NAME: tuple[Role, ...] = ("score", "grade")
_ROLES_BY_LABEL = {label: role for role, label in ROLE_LABELS.items()}
_EVERY_MODEL = "Of every model"
_BOLD_LABELS = '<style>[class*="st-key-columns-"] label p { font-weight: 600; }</style>'
"""Markdown would do the same, but a screen reader would then speak its asterisks."""


def show_columns(file: DroppedFile, table: Table) -> None:
    """Draw the cards of a file's columns. Those of a very wide file come a page at a time."""
    pages = math.ceil(len(table.columns) / _COLUMNS_PER_PAGE)
    page = st.pagination(pages, key=f"page of columns {file.id} {pages}") if pages > 1 else 1
    in_doubt = _columns_in_doubt(file)
    st.html(_BOLD_LABELS)
    grid = st.container(key=f"columns-{file.id}").grid(
        "auto", min_column_width=165, gap=("medium", "xsmall")
    )
    for index in range(len(table.columns))[(page - 1) * _COLUMNS_PER_PAGE :][:_COLUMNS_PER_PAGE]:
        column = table.columns[index]
        cells = [clip(row[index], _MAX_CELL_CHARS) for row in table.rows[:_ROWS_SHOWN]]
        with grid.cell(), st.container(height="stretch", gap="xxsmall"):
            _choose_role(file, column, in_doubt=column in in_doubt)
            st.space("stretch")
            show.card("first_cells", cells=cells)
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = min(_ROWS_SHOWN, len(table.rows))
        st.caption(f"The first {shown} of {count(len(table.rows), 'row')}.", width="content")
        if file.roles.expected:
            st.checkbox(
                "An expected cell lists several accepted answers",
                help="They are split at | or ;, or written as a list in square brackets.",
                **showing(
                    f"several answers {file.id}",
                    bool(file.roles.several_answers),
                    file.choices.set_several_answers,
                ),
            )
        if file.choices.chosen != Columns():
            st.button("Undo my changes", type="tertiary", on_click=file.choices.reset)


def _columns_in_doubt(file: DroppedFile) -> set[str]:
    """The columns whose role depends on the answer to an open question."""
    in_doubt = set()
    for doubt in file.doubts:
        outcomes = [file.roles.updated(reading.choices) for reading in doubt.readings]
        named = {column for reading in doubt.readings for column in reading.choices.named_columns}
        for column in named:
            if len({outcome.role_of(column).role for outcome in outcomes}) > 1:
                in_doubt.add(column)
    return in_doubt


def _choose_role(file: DroppedFile, column: str, *, in_doubt: bool) -> None:
    roles = file.roles
    current = roles.role_of(column)

    def change(label: str | None) -> None:
        if label:
            file.choices.set_role(column, ColumnRole(role=_ROLES_BY_LABEL[label]), roles)

    st.selectbox(
        markdown_text(column),
        placeholder="Not settled",
        **offering(
            f"role {file.id} {column} {in_doubt}",
            _ROLES_BY_LABEL,
            None if in_doubt else ROLE_LABELS[current.role],
            change,
        ),
    )
    if in_doubt or current.role not in _ROLES_WITH_A_MODEL:
        return
    is_plainly_its_own = (
        current.role in ("retrieved ids", "tool calls") and len(_models(roles)) == 1
    )
    if (current.of or len(_models(roles)) > 1) and not is_plainly_its_own:
        _choose_model(file, column)
    if current.of and current.role in _ROLES_WITH_A_NAME:
        _choose_name(file, column)


def _models(roles: Columns) -> list[str]:
    """What a column can belong to: an output column, or a model of which there are only scores."""
    owners = [given.of for given in roles.roles.values() if given.of]
    return list(dict.fromkeys([*(roles.outputs or ()), *owners]))


def _choose_model(file: DroppedFile, column: str) -> None:
    roles = file.roles
    current = roles.role_of(column)
    labels = {"": _EVERY_MODEL} | {model: f"Of {model}" for model in _models(roles)}

    def change(model: str) -> None:
        name = _shared_name(roles, column, model) if model else ""
        file.choices.set_role(column, current.replace(of=model, name=name), roles)

    st.selectbox(
        f"Model of {markdown_text(column)}",
        format_func=labels.__getitem__,
        label_visibility="collapsed",
        **offering(f"model of {file.id} {column}", labels, current.of, change),
    )


def _shared_name(roles: Columns, column: str, model: str) -> str:
    """Name a model's column like its counterpart, if the other models have just one that it lacks."""
    current = roles.role_of(column)
    if current.name:
        return current.name
    peers = [peer for peer in roles.having(current.role) if peer != column]
    taken = {roles.name_of(peer) for peer in peers if roles.role_of(peer).of == model}
    lacking = {roles.name_of(peer) for peer in peers if roles.role_of(peer).of} - taken
    if len(lacking) == 1:
        return lacking.pop()
    return column if taken or lacking else current.role


def _choose_name(file: DroppedFile, column: str) -> None:
    """Draw the choice of a score's name. The models are compared on scores of the same name."""
    roles = file.roles
    current = roles.role_of(column)
    names = dict.fromkeys([*roles.names_of(current.role), column])

    def change(name: str) -> None:
        file.choices.set_role(column, current.replace(name=name.strip()), roles)

    st.selectbox(
        f"Name of {markdown_text(column)}",
        format_func=lambda name: f"Compared as {name}",
        accept_new_options=True,
        label_visibility="collapsed",
        **offering(f"name of {file.id} {column}", names, roles.name_of(column), change),
    )
