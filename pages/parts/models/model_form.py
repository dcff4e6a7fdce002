"""The settings of a model, on the Models and Run pages."""

from typing import Any

import streamlit as st

from evalcore.records.models import DEFAULT_MAX_TOKENS, Settings


def prompts(key: str, start: Settings, columns: str = "") -> dict[str, Any]:
    """The system prompt and the template."""
    left, right = st.columns(2)
    hint = f" This dataset has {columns}." if columns else ""
    return {
        "system": left.text_area(
            "System prompt", start.system, key=f"system {key}", persist_state="session", height=90
        )
        or None,
        "prompt": right.text_area(
            "Prompt template",
            start.prompt,
            key=f"prompt {key}",
            persist_state="session",
            height=90,
            placeholder="{input}",
            help=f"Name columns in braces, as in “Answer briefly: {{input}}”.{hint}",
        )
        or None,
    }


def sampling(key: str, start: Settings) -> dict[str, Any]:
    """Only what is filled in is sent."""
    unset: dict[str, Any] = {"placeholder": "The model's own"}
    with st.container(horizontal=True):
        return {
            "temperature": st.number_input(
                "Temperature",
                0.0,
                2.0,
                start.temperature,
                0.1,
                key=f"temperature {key}",
                persist_state="session",
                **unset,
            ),
            "effort": st.text_input(
                "Reasoning effort",
                start.effort,
                key=f"effort {key}",
                persist_state="session",
                help="Such as low, medium or high.",
                **unset,
            )
            or None,
            "seed": st.number_input(
                "Seed",
                0,
                value=start.seed,
                key=f"seed {key}",
                persist_state="session",
                placeholder="None",
            ),
            "max_tokens": st.number_input(
                "Token cap for a reply",
                1,
                value=start.max_tokens,
                key=f"cap {key}",
                persist_state="session",
                placeholder=f"{DEFAULT_MAX_TOKENS:,} if paid",
            ),
        }
