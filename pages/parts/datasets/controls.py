"""Controls that show a value which is kept elsewhere, and report the visitor's change to it.

A role or a scale can change without its control being touched, when another choice changes what is
guessed. So the control is set from the value each time, and only a real change becomes a choice.
"""

from collections.abc import Callable
from typing import Any

import streamlit as st


def showing(key: str, value: object, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Return the arguments that make a widget show `value`, and give `on_change` a new one."""
    # Setting an equal value would wipe out what the visitor is typing.
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}
