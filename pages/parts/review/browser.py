"""What the review page leaves to the browser. `browser.html` has the styles and the script."""

import json
from pathlib import Path

import streamlit as st

_A_YEAR_IN_SECONDS = 365 * 24 * 3600


def load_script() -> None:
    """Keep the buttons in view, guard the voting keys, and start each case at its top."""
    with st.container(key="review-hidden-script"):
        st.html(Path(__file__).with_suffix(".html").read_text(), unsafe_allow_javascript=True)


def mark_drawn(turn: str) -> None:
    """Tell the script that all of a turn is on the page. Call it after the answers are drawn."""
    with st.container(key="review-hidden-turn"):
        st.html(f'<span data-review-turn="{turn}">&nbsp;</span>')


def set_cookie(name: str, quoted_value: str) -> None:
    """Have this browser remember a value, which must be percent-encoded."""
    cookie = f"{name}={quoted_value}; path=/; max-age={_A_YEAR_IN_SECONDS}; samesite=strict"
    with st.container(key="review-hidden-cookie"):
        script = f"<script>document.cookie = {json.dumps(cookie)};</script>"
        st.html(script, unsafe_allow_javascript=True)
