"""A suite whose edits are a draft, and so survive a reload and a change of page."""

from collections.abc import Callable
from typing import Any, NamedTuple

import streamlit as st

from evalcore.records.suites import Suite
from pages.common import drafts


class _Edit(NamedTuple):
    """The suite as it was when the edits began, and as it is with them."""

    original: Suite
    suite: Suite


class SuiteDraft:
    """A suite that starts as `original`. It is not validated until it is saved."""

    def __init__(self, original: Suite, *, is_saved: bool) -> None:
        self.original = original
        self.is_saved = is_saved
        self.name = f"saved suite {original.title}" if is_saved else "new suite"
        drafts.keep(self.name, self._edit)  # This puts the draft's token back in the address.

    @property
    def _edit(self) -> _Edit | None:
        edit: _Edit | None = drafts.get(self.name)
        return edit

    @property
    def suite(self) -> Suite:
        """The suite with its edits."""
        return self._edit.suite if self._edit else self.original

    @property
    def written(self) -> dict[str, Any]:
        """The fields that the suite sets, by name."""
        return {name: getattr(self.suite, name) for name in self.suite.model_fields_set}

    @property
    def is_edited(self) -> bool:
        """Whether the suite differs from the original."""
        return self.suite != self.original

    @property
    def is_outdated(self) -> bool:
        """Whether the original has changed since the edits began."""
        edit = self._edit
        return edit is not None and self.original not in (edit.original, edit.suite)

    def set(self, suite: Suite) -> None:
        """Take this suite as the edited one."""
        first = self._edit.original if self._edit else self.original
        drafts.keep(self.name, None if suite == self.original else _Edit(first, suite))

    def change(self, **changes: Any) -> None:
        """Change some of the suite's fields. One that is emptied is left out, as in its file."""
        fields = self.written
        for name, value in changes.items():
            if value is None:
                fields.pop(name, None)
            else:
                fields[name] = value
        self.set(Suite.model_construct(**fields))

    def discard(self) -> None:
        """Go back to the original."""
        drafts.forget(self.name)

    def field(
        self,
        widget: Callable[..., Any],
        label: str,
        shown: Any,
        on_change: Callable[[Any], None],
        **settings: Any,
    ) -> None:
        """Draw a widget that shows a part of the suite, and pass its new value to `on_change`."""
        key = f"{self.name} {label}"
        # Setting it every time would undo what is being typed.
        if key not in st.session_state or st.session_state[key] != shown:
            st.session_state[key] = shown
        widget(label, key=key, on_change=lambda: on_change(st.session_state[key]), **settings)
