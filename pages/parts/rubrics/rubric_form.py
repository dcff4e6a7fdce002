"""The rubric editor. A draft lives in the session until it is saved.

Under the draft's key, the session holds the numbers of its rows. Each field of a row has the key
"DRAFT ROW FIELD". A row's number is never used again, so removing one does not shift the others.
"""

from typing import Any

import streamlit as st

from evalcore.records.rubrics import Criterion, Rubric, scale_weights
from pages.common.shell import explained

_COLUMN_WIDTHS = [4, 10, 3, 2.4, 2.6, 1.2]
_COLUMN_TITLES = (
    "Criterion",
    "What a good answer does. Name another column as {column}.",
    "Weight",
    "Critical",
)
_LEVEL_LABELS = {
    "low": "A low score (0 to 3) means",
    "middle": "A middle score (4 to 7) means",
    "high": "A high score (8 to 10) means",
}


def rubric_editor(initial: Rubric) -> tuple[Rubric | None, bool]:
    """Draw the editor. Return the draft, or None if it is not valid, and whether Save was pressed."""
    key = f"rubric {initial.name} {initial.version}"
    if key not in st.session_state:
        st.session_state[key] = []
        for criterion in initial.criteria:
            _add_row(key, criterion)
    fields = _general_fields(initial, key)
    with st.container(border=True, gap="xsmall"):
        columns = st.columns(_COLUMN_WIDTHS, gap="xsmall")
        for column, title in zip(columns, _COLUMN_TITLES, strict=False):
            column.caption(title)
        fields["criteria"] = [_criterion_fields(key, row) for row in st.session_state[key]]
    with st.container(horizontal=True):
        st.button("Add a criterion", icon=":material/add:", on_click=_add_row, args=(key,))
        st.button(
            "Scale weights to 1", icon=":material/percent:", on_click=_scale_weights, args=(key,)
        )
        save_place = st.container(width="content")
    draft = None
    with explained():
        draft = Rubric.parse(fields, "The rubric")
    pressed = save_place.button("Save as a new version", type="primary", disabled=draft is None)
    return draft, pressed


def _general_fields(initial: Rubric, key: str) -> dict[str, object]:
    with st.container(horizontal=True):
        name = st.text_input(
            "Name",
            initial.name,
            key=f"{key} name",
            help="A new name makes a new rubric.",
            width=220,
            persist_state="session",
        )
        passing_score = st.number_input(
            "Passing score",
            min_value=0.0,
            max_value=10.0,
            value=float(initial.passing_score),
            step=0.5,
            format="%g",
            key=f"{key} passing",
            width=150,
            persist_state="session",
        )
        description = st.text_input(
            "Instructions for the judge (optional)",
            initial.description,
            key=f"{key} about",
            persist_state="session",
        )
    return {"name": name, "description": description, "passing_score": passing_score}


def _add_row(key: str, criterion: Criterion | None = None) -> None:
    row = st.session_state.get(f"{key} rows", 0) + 1
    st.session_state[f"{key} rows"] = row
    st.session_state[key].append(row)
    if criterion is None:
        criterion = Criterion(name=f"criterion {row}", weight=0.1)
    for field, value in criterion.model_dump().items():
        st.session_state[f"{key} {row} {field}"] = value


def _scale_weights(key: str) -> None:
    weight_keys = [f"{key} {row} weight" for row in st.session_state[key]]
    weights = [st.session_state[weight_key] or 0 for weight_key in weight_keys]
    for weight_key, weight in zip(weight_keys, scale_weights(weights), strict=True):
        st.session_state[weight_key] = weight


def _criterion_fields(key: str, row: int) -> dict[str, object]:
    def in_row(field: str) -> dict[str, Any]:
        return {
            "key": f"{key} {row} {field}",
            "label_visibility": "collapsed",
            "persist_state": "session",
        }

    name, description, weight, critical, levels, remove = st.columns(
        _COLUMN_WIDTHS, gap="xsmall", vertical_alignment="center"
    )
    fields: dict[str, object] = {
        "name": name.text_input(f"Name of criterion {row}", **in_row("name")),
        "description": description.text_area(
            f"Description of criterion {row}", height="content", **in_row("description")
        ),
        "weight": weight.number_input(
            f"Weight of criterion {row}", min_value=0.0, step=0.05, format="%g", **in_row("weight")
        ),
        "critical": critical.checkbox(f"Criterion {row} is critical", **in_row("critical")),
    }
    with levels.popover("Levels", type="tertiary", key=f"{key} {row} levels"):
        for level, label in _LEVEL_LABELS.items():
            fields[level] = st.text_input(
                label, key=f"{key} {row} {level}", width=420, persist_state="session"
            )
    remove.button(
        "",
        icon=":material/delete:",
        type="tertiary",
        key=f"{key} {row} remove",
        help="Remove",
        on_click=st.session_state[key].remove,
        args=(row,),
    )
    return fields
