"""A form over stored values, whose edits are a draft.

A field that the visitor has edited keeps the edit through a reload, and through a save in another
tab. Every other field follows what is stored, so saving undoes nobody's change to it.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import streamlit as st

from evalcore.records.errors import NameTakenError
from pages.common import drafts


class _Field(NamedTuple):
    """What was stored when a field was drawn or first edited, and what the field holds."""

    stored: Any
    value: Any


class DraftForm:
    """Make one before the form's widgets are drawn. They need keys, and no values of their own."""

    def __init__(self, name: str, stored: Mapping[str, Any]) -> None:
        """`stored` has the stored value of each widget, under that widget's key."""
        self._name = f"form {name}"
        self._stored = stored
        self._edits: dict[str, _Field] = dict(drafts.get(self._name) or {})
        drawn: dict[str, _Field] = st.session_state.setdefault(self._name, {})
        for key, stored_value in stored.items():
            if key in drawn and key in st.session_state:
                self._note_edit(key, drawn[key], st.session_state[key])
            if key in self._edits and _is_same(self._edits[key].value, stored_value):
                del self._edits[key]
            value = self._edits[key].value if key in self._edits else stored_value
            # Setting it every time would undo what is being typed.
            if key not in st.session_state or not _is_same(st.session_state[key], value):
                st.session_state[key] = value
            drawn[key] = _Field(stored_value, value)
        drafts.keep(self._name, self._edits)

    @property
    def is_edited(self) -> bool:
        """Whether a field differs from what is stored."""
        return bool(self._edits)

    def _note_edit(self, key: str, drawn: _Field, value: Any) -> None:
        if not _is_same(value, drawn.value):
            self._edits[key] = _Field(self._edits.get(key, drawn).stored, value)

    def show_status(self) -> None:
        """Beside the Save button, say that there are edits, and offer to discard them."""
        if self._edits:
            st.button("Discard", key=f"discard {self._name}", on_click=self.discard)
            st.caption("Not saved yet.")

    def require_no_conflict(self) -> None:
        """Raise `NameTakenError` if a field was also changed elsewhere, after its edit began."""
        for key, edit in self._edits.items():
            if not _is_same(edit.stored, self._stored[key]):
                raise NameTakenError(
                    "Since you began, a field that you edited was changed in another tab or by "
                    "someone else. Saving replaces that change with yours."
                )

    def discard(self) -> None:
        """Have every field follow what is stored again, as it should after a save."""
        drafts.forget(self._name)
        st.session_state.pop(self._name, None)


def _is_same(first: Any, second: Any) -> bool:
    """Streamlit gives an empty text field as None or as an empty string."""
    return bool(first == second or (first in (None, "") and second in (None, "")))
