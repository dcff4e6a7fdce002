"""Controls that show a value which is kept elsewhere, and report the visitor's change to it.

A role or a scale can change without its control being touched, when another choice changes what is
guessed. So the control is set from the value each time, and only a real change becomes a choice.
"""

from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st


def showing(key: str, value: object, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Return the arguments that make a field show `value`, and give `on_change` a new one."""
    return {"value": value, **_following(key, value, on_change)}


def offering(
    key: str, options: Iterable[object], chosen: object, on_change: Callable[[Any], None]
) -> dict[str, Any]:
    """Do the same for a choice among options. With None, none of them is chosen."""
    listed = list(options)
    index = None if chosen is None else listed.index(chosen)
    return {"options": listed, "index": index, **_following(key, chosen, on_change)}


def _following(key: str, value: object, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Update a control that is on the page already.

    One that comes back after it was hidden starts from its default, which the browser then reports
    as a change. That is why the value must be the default too.
    """
    # Setting an equal value would wipe out what the visitor is typing.
    if key in st.session_state and st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}
