"""A scrolling table that a click on a header sorts: figures by value, and blanks last.

Streamlit's own sorting takes "9%" for more than "85%", and in a column of numbers it takes a blank
for zero. So the grid is told to select columns, which turns that sorting off and reports each click
on a header. The rows are then sorted here, and the order is kept in the address.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from evalcore.datasets.writing.safe_csv import FORMULAS
from evalcore.reports.tables.sorting import sorted_indexes
from pages.common import address

_ZERO_WIDTH_SPACE = "\u200b"
_HIDDEN_COLUMN = "\u2060"
"""The browser ignores a selection that equals the last one that it was sent. So every other one
also names this empty column, which is never shown."""
_HIDE_SORTING_IN_MENU = """<style>
  [data-testid="stDataFrameColumnMenu"] [role="menu"]:has(> :nth-child(4):empty)
    > :nth-child(n + 2):nth-child(-n + 4) { display: none; }
</style>"""
"""A column's menu would still sort as text. Its two entries for that end with an empty divider."""


class Order(NamedTuple):
    """The column by which a table is sorted, and the direction."""

    column: str
    descending: bool


def order_in_address(parameter: str = "sort") -> Order | None:
    """Return how the visitor has sorted a table, or None."""
    direction, _, column = st.query_params.get(parameter, "").partition(":")
    return Order(column, descending=direction == "down") if column else None


def distinct(header: Sequence[str]) -> list[str]:
    """Make repeated column names differ invisibly, because Streamlit refuses equal ones."""
    names: list[str] = []
    for name in header:
        while name in names:
            name += _ZERO_WIDTH_SPACE
        names.append(name)
    return names


class Grid:
    """A table of text with these distinct column names. `parameter` holds its order in the address.

    Attributes:
        order: How the visitor has sorted it, or None.
    """

    def __init__(self, header: Sequence[str], parameter: str = "sort") -> None:
        self._header = list(header)
        self._parameter = parameter
        self._key = f"grid {parameter}"
        order = order_in_address(parameter)
        self.order = order if order and order.column in header else None

    def sorted_indexes(self, rows: Sequence[Sequence[str]]) -> list[int]:
        """Return the indexes of some rows in the visitor's order."""
        if self.order is None:
            return list(range(len(rows)))
        at = self._header.index(self.order.column)
        return sorted_indexes([row[at] for row in rows], descending=self.order.descending)

    def draw(
        self,
        rows: Sequence[Sequence[str]],
        *,
        row_ids: Sequence[str] | None = None,
        column_config: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> list[str]:
        """Draw rows that are sorted already, and return the ids of those that are ticked.

        Rows can be ticked only if they have `row_ids`. `settings` are those of `st.dataframe`.
        """
        ticked = [] if row_ids is None else self._ticked_among(row_ids)
        self._set_selection([at for at, id_ in enumerate(row_ids or ()) if id_ in ticked])
        config: dict[str, Any] = {**(column_config or {}), _HIDDEN_COLUMN: None}
        if self.order:
            name = _as_text(self.order.column)
            arrow = "↓" if self.order.descending else "↑"
            config[name] = {**config.get(name, {}), "label": f"{arrow} {self.order.column}"}
        cells = [[*map(_as_text, row), ""] for row in rows]
        st.html(_HIDE_SORTING_IN_MENU)
        st.dataframe(
            pd.DataFrame(cells, columns=[*map(_as_text, self._header), _HIDDEN_COLUMN]),
            hide_index=True,
            key=self._key,
            on_select=lambda: self._on_select(row_ids or ()),
            selection_mode="single-column" if row_ids is None else ["multi-row", "single-column"],
            column_config=config,
            **settings,
        )
        return ticked

    def _ticked_among(self, row_ids: Sequence[str]) -> list[str]:
        """Ticks are kept by id, so that they stay on their rows when the rows move."""
        is_on_page = self._key in st.session_state
        before = st.session_state.get(f"{self._key} ticks", []) if is_on_page else []
        ticked = [id_ for id_ in row_ids if id_ in before]
        st.session_state[f"{self._key} ticks"] = ticked
        return ticked

    def _set_selection(self, rows: list[int]) -> None:
        """Select these rows and no column. Doing it needlessly could undo a click in flight."""
        shown = st.session_state.get(self._key, {}).get("selection", {})
        if _has_clicked_column(shown) or sorted(shown.get("rows", [])) != rows:
            columns = [] if st.session_state.get(f"{self._key} sent") else [_HIDDEN_COLUMN]
            st.session_state[f"{self._key} sent"] = columns
            st.session_state[self._key] = {"selection": {"rows": rows, "columns": columns}}

    def _on_select(self, row_ids: Sequence[str]) -> None:
        selection = st.session_state[self._key]["selection"]
        if not _has_clicked_column(selection):
            ticked = [row_ids[at] for at in selection["rows"] if at < len(row_ids)]
            st.session_state[f"{self._key} ticks"] = ticked
            return
        names = {_as_text(name): name for name in self._header}
        column = names.get(selection["columns"][0], "")
        # Clicks on one header go from ascending to descending, and then back to no order.
        value: str | None = f"up:{column}"
        if self.order and self.order.column == column:
            value = None if self.order.descending else f"down:{column}"
        address.update(**{self._parameter: value})


def _has_clicked_column(selection: Mapping[str, Any]) -> bool:
    return any(column != _HIDDEN_COLUMN for column in selection.get("columns", ()))


def _as_text(cell: str) -> str:
    """Give a formula an invisible first character, so that it stays text in the grid's download."""
    return _ZERO_WIDTH_SPACE + cell if FORMULAS.match(cell) else cell
