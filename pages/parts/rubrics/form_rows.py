"""A list in a form, to which the visitor can add rows and from which they can remove them."""

from collections.abc import Mapping
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator


class FormRows:
    """The rows that are kept in the session under one key.

    Each field has the key "KEY ROW FIELD". A row's number is never used again, so removing one
    does not shift the others.
    """

    def __init__(self, key: str) -> None:
        self._key = key
        self.numbers: list[int] = st.session_state.setdefault(key, [])

    @property
    def next_number(self) -> int:
        """The number that the next row will get."""
        return int(st.session_state.get(f"{self._key} added", 0)) + 1

    def add(self, fields: Mapping[str, Any]) -> None:
        """Add a row at the end. Call it before the rows are drawn, or from a button's callback."""
        row = self.next_number
        st.session_state[f"{self._key} added"] = row
        self.numbers.append(row)
        for field, value in fields.items():
            st.session_state[self.key(row, field)] = value

    def key(self, row: int, field: str) -> str:
        """The session key of one field."""
        return f"{self._key} {row} {field}"

    def settings(self, row: int, field: str) -> dict[str, Any]:
        """The arguments that tie a widget to one field."""
        return {"key": self.key(row, field), "persist_state": "session"}

    def remove_button(self, row: int, noun: str, place: DeltaGenerator) -> None:
        """Draw the button that removes a row."""
        place.button(
            "",
            icon=":material/delete:",
            type="tertiary",
            key=self.key(row, "remove"),
            help=f"Remove this {noun}",
            on_click=self._remove,
            args=(row,),
        )

    def _remove(self, row: int) -> None:
        if row in self.numbers:  # A double click asks twice.
            self.numbers.remove(row)
