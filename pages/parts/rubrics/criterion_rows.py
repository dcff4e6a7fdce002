"""The table of criteria in the rubric editor."""

from collections.abc import Mapping
from statistics import fmean
from typing import Any

import streamlit as st

from evalcore.records.rubrics import Criterion, scale_weights, weights_add_up
from evalcore.records.text import with_and
from pages.common import show
from pages.parts.rubrics.form_rows import FormRows

_COLUMN_WIDTHS = [4, 9, 5.6, 2.4, 2, 2.5, 1.1]
_COLUMN_TITLES = {
    "Criterion": None,
    "What to look for, or the question": "Name another column of the dataset as {column}.",
    "Answered with": (
        "A yes/no question counts 10 for its good answer, and 0 for the other. With “Supported "
        "claims”, the judge checks each of the answer's claims against its context, and "
        "one unsupported claim fails the answer."
    ),
    "Weight": "Only the proportions matter: 2, 1 and 1 count as 50%, 25% and 25%.",
    "Critical": None,
}
_KINDS = {
    "A score, 0 to 10": ("score", None),
    "Yes/no: yes is good": ("yes/no", "yes"),
    "Yes/no: no is good": ("yes/no", "no"),
    "Supported claims": ("claims", None),
}
"""The kind and the good answer that each choice stands for."""
_LEVEL_LABELS = {
    "low": "A low score (0 to 3) means",
    "middle": "A middle score (4 to 7) means",
    "high": "A high score (8 to 10) means",
}


def add(rows: FormRows, criterion: Mapping[str, Any] | None = None) -> None:
    """Add a row with a criterion's fields, or with those of a new one."""
    if criterion is None:
        weights = [st.session_state[rows.key(row, "weight")] or 0 for row in rows.numbers]
        usual = float(f"{fmean(weights):.4g}") if any(weights) else 1.0
        criterion = Criterion(name=f"criterion {rows.next_number}", weight=usual).model_dump()
    labels = {meaning: label for label, meaning in _KINDS.items()}
    rows.add({**criterion, "kind": labels[criterion["kind"], criterion["good_answer"]]})


def draw(rows: FormRows) -> list[dict[str, Any]]:
    """Draw the table with its buttons, and return each criterion's fields."""
    with st.container(border=True, gap="xsmall"):
        columns = st.columns(_COLUMN_WIDTHS, gap="xsmall")
        for column, (title, explanation) in zip(columns, _COLUMN_TITLES.items(), strict=False):
            column.caption(title, help=explanation)
        criteria = [_draw_row(rows, row) for row in rows.numbers]
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Add a criterion",
                icon=":material/add:",
                type="tertiary",
                on_click=add,
                args=(rows,),
            )
            if (scaled := with_scaled_weights(criteria)) != criteria:
                shares = [f"{each['name']} {each['weight']:.0%}" for each in scaled]
                show.note(f"The weights count as {with_and(shares)}.")
    return criteria


def with_scaled_weights(criteria: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return the criteria's fields with weights that add up to 1, in the proportions typed."""
    weights = [each["weight"] or 0 for each in criteria]
    if not weights_add_up(weights):
        weights = scale_weights(weights)
    return [each | {"weight": weight} for each, weight in zip(criteria, weights, strict=True)]


def _draw_row(rows: FormRows, row: int) -> dict[str, Any]:
    def in_row(field: str) -> dict[str, Any]:
        return rows.settings(row, field) | {"label_visibility": "collapsed"}

    name, description, kind, weight, critical, levels, remove = st.columns(
        _COLUMN_WIDTHS, gap="xsmall", vertical_alignment="center"
    )
    fields: dict[str, Any] = {
        "name": name.text_input(f"Name of criterion {row}", **in_row("name")),
        "description": description.text_area(
            f"Description of criterion {row}", height="content", **in_row("description")
        ),
        "weight": weight.number_input(
            f"Weight of criterion {row}", min_value=0.0, step=0.05, format="%g", **in_row("weight")
        ),
        "critical": critical.checkbox(f"Criterion {row} is critical", **in_row("critical")),
    }
    chosen = kind.selectbox(f"Kind of criterion {row}", list(_KINDS), **in_row("kind"))
    fields["kind"], fields["good_answer"] = _KINDS[chosen]
    fields |= dict.fromkeys(_LEVEL_LABELS, "")
    if fields["kind"] == "score":
        with levels.popover("Levels", type="tertiary", key=rows.key(row, "levels")):
            for level, label in _LEVEL_LABELS.items():
                fields[level] = st.text_input(label, width=420, **rows.settings(row, level))
    rows.remove_button(row, "criterion", remove)
    return fields
