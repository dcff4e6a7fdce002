"""The settings of a model, on the Models and Run pages."""

from typing import Any

import streamlit as st

from evalcore.records.models import DEFAULT_MAX_TOKENS, Settings

_UNSET = "The model's own"


def prompts(key: str, start: Settings, columns: str = "") -> dict[str, Any]:
    """Show the fields for the system prompt and the template, and return them as settings.

    `key` keeps the fields apart from those of other forms, `start` fills them at first, and
    `columns` lists the dataset's columns for the help text.
    """
    left, right = st.columns(2)
    template_help = "Name columns in braces, as in “Answer briefly: {input}”."
    if columns:
        template_help += f" This dataset has {columns}."
    system = left.text_area(
        "System prompt", start.system, key=f"system {key}", persist_state="session", height=90
    )
    template = right.text_area(
        "Prompt template",
        start.prompt,
        key=f"prompt {key}",
        persist_state="session",
        height=90,
        placeholder="{input}",
        help=template_help,
    )
    return {"system": system or None, "prompt": template or None}


def sampling(key: str, start: Settings) -> dict[str, Any]:
    """Show the fields for sampling, and return them as settings. An empty field gives None."""
    with st.container(horizontal=True):
        temperature = st.number_input(
            "Temperature",
            min_value=0.0,
            max_value=2.0,
            value=start.temperature,
            step=0.1,
            key=f"temperature {key}",
            persist_state="session",
            placeholder=_UNSET,
        )
        effort = st.text_input(
            "Reasoning effort",
            value=start.effort,
            key=f"effort {key}",
            persist_state="session",
            help="Such as low, medium or high.",
            placeholder=_UNSET,
        )
        seed = st.number_input(
            "Seed",
            min_value=0,
            value=start.seed,
            key=f"seed {key}",
            persist_state="session",
            placeholder="None",
        )
        max_tokens = st.number_input(
            "Token cap for a reply",
            min_value=1,
            value=start.max_tokens,
            key=f"cap {key}",
            persist_state="session",
            placeholder=f"{DEFAULT_MAX_TOKENS:,} if paid",
        )
    return {
        "temperature": temperature,
        "effort": effort or None,
        "seed": seed,
        "max_tokens": max_tokens,
    }
