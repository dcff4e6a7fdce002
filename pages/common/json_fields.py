"""The accuracy on each field of JSON answers, as rows that open the cases behind them."""

from collections.abc import Callable, Sequence

import streamlit as st

from evalcore.records.text import count
from evalcore.reports.tables import TextTable
from pages.common import show
from pages.common.finding_rows import finding_rows

_MAX_ROWS = 12


def field_rows(
    table: TextTable,
    keys: Sequence[str],
    notes: Sequence[str],
    open_cases: Callable[[str], None],
    *,
    name: str,
) -> None:
    """Show a table's first rows with a button on each field, and the others in a list to choose from.

    Args:
        table: A row for each field, which starts with its name. The most telling come first.
        keys: For each row, what `open_cases` takes.
        notes: Sentences to show under the table.
        open_cases: Opens the cases in which a field is wrong.
        name: Tells this table's controls from those of another on the same page.
    """
    finding_rows(table, keys[:_MAX_ROWS], open_cases, name=name)
    show.verbatim_note(" ".join(["Click a field for the cases in which it is wrong.", *notes]))
    if len(keys) > _MAX_ROWS:
        _other_fields(table, keys, open_cases, name)


def _other_fields(
    table: TextTable, keys: Sequence[str], open_cases: Callable[[str], None], name: str
) -> None:
    fields = {key: row[0] for key, row in zip(keys, table.rows, strict=True)}
    control = f"{name} others"

    def open_chosen() -> None:
        if chosen := st.session_state[control]:
            open_cases(chosen)

    with st.expander(count(len(keys) - _MAX_ROWS, "more field"), type="compact"):
        show.table(table._replace(rows=table.rows[_MAX_ROWS:]), titled=False)
        st.selectbox(
            "Open the cases of a field",
            keys[_MAX_ROWS:],
            index=None,
            format_func=fields.__getitem__,
            key=control,
            on_change=open_chosen,
        )
