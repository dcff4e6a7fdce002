"""The rubric editor. A draft lives in the session until it is saved."""

from typing import Any

import streamlit as st

from evalcore.records.errors import EvalcoreError
from evalcore.records.rubrics import Criterion, Rubric, scale_weights
from pages.common.shell import show_error

_WIDTHS = [4, 10, 3, 2.4, 2.6, 1.2]
_LEVELS = {
    "low": "A low score (0 to 3) means",
    "middle": "A middle score (4 to 7) means",
    "high": "A high score (8 to 10) means",
}
_KEEP: dict[str, Any] = {"persist_state": "session"}


def edit(start: Rubric) -> tuple[Rubric | None, bool]:
    """The draft, if it is valid, and whether Save was pressed."""
    key = f"rubric {start.name} {start.version}"
    if key not in st.session_state:
        st.session_state[key] = []
        for criterion in start.criteria:
            _add(key, criterion)
    with st.container(horizontal=True):
        name = st.text_input(
            "Name",
            start.name,
            key=f"{key} name",
            help="A new name makes a new rubric.",
            width=220,
            **_KEEP,
        )
        passing = st.number_input(
            "Passing score",
            0.0,
            10.0,
            float(start.passing_score),
            0.5,
            "%g",
            key=f"{key} passing",
            width=150,
            **_KEEP,
        )
        description = st.text_input(
            "Instructions for the judge (optional)", start.description, key=f"{key} about", **_KEEP
        )
    with st.container(border=True, gap="xsmall"):
        for column, title in zip(
            st.columns(_WIDTHS, gap="xsmall"),
            (
                "Criterion",
                "What a good answer does. Name another column as {column}.",
                "Weight",
                "Critical",
            ),
            strict=False,
        ):
            column.caption(title)
        criteria = [_criterion(key, row) for row in st.session_state[key]]
    with st.container(horizontal=True):
        st.button("Add a criterion", icon=":material/add:", on_click=_add, args=(key, None))
        st.button("Scale weights to 1", icon=":material/percent:", on_click=_scale, args=(key,))
        place = st.container(width="content")
    draft = None
    try:
        draft = Rubric.parse(
            {
                "name": name,
                "description": description,
                "passing_score": passing,
                "criteria": criteria,
            },
            "The rubric",
        )
    except EvalcoreError as error:
        show_error(error)
    return draft, place.button("Save as a new version", type="primary", disabled=draft is None)


def _add(key: str, criterion: Criterion | None) -> None:
    row = st.session_state[f"{key} rows"] = st.session_state.get(f"{key} rows", 0) + 1
    st.session_state[key].append(row)
    for part, value in criterion or Criterion(name=f"criterion {row}", weight=0.1):
        st.session_state[f"{key} {row} {part}"] = value


def _scale(key: str) -> None:
    names = [f"{key} {row} weight" for row in st.session_state[key]]
    st.session_state.update(
        dict(zip(names, scale_weights([st.session_state[n] or 0 for n in names]), strict=True))
    )


def _criterion(key: str, row: int) -> dict[str, object]:
    def own(part: str) -> dict[str, Any]:
        return {"key": f"{key} {row} {part}", "label_visibility": "collapsed", **_KEEP}

    name, description, weight, critical, levels, remove = st.columns(
        _WIDTHS, gap="xsmall", vertical_alignment="center"
    )
    values: dict[str, object] = {
        "name": name.text_input(f"Name of criterion {row}", **own("name")),
        "description": description.text_area(
            f"Description of criterion {row}", height="content", **own("description")
        ),
        "weight": weight.number_input(
            f"Weight of criterion {row}", 0.0, step=0.05, format="%g", **own("weight")
        ),
        "critical": critical.checkbox(f"Criterion {row} is critical", **own("critical")),
    }
    with levels.popover("Levels", type="tertiary", key=f"{key} {row} levels"):
        for part, label in _LEVELS.items():
            values[part] = st.text_input(label, key=f"{key} {row} {part}", width=420, **_KEEP)
    remove.button(
        "",
        icon=":material/delete:",
        type="tertiary",
        key=f"{key} {row} remove",
        help="Remove",
        on_click=st.session_state[key].remove,
        args=(row,),
    )
    return values
