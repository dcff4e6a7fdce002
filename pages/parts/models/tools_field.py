"""The tools of a saved model: pasted or uploaded as JSON, and shown as a readable list."""

import json
from collections.abc import Sequence

import streamlit as st

from evalcore.records.text import count
from evalcore.records.tool_calls import Tool
from evalcore.records.tool_declarations import read_tools, readable_tools
from pages.common import show

_EXAMPLE = '[{"name": "search", "description": "Search the help pages.", "parameters": {…}}]'
_MAX_SHOWN_CHARS = 20_000


def tools_text(tools: Sequence[Tool] | None) -> str:
    """Return stored tools as the field holds them."""
    return json.dumps(list(tools), indent=2, ensure_ascii=False) if tools else ""


def tools_field(key: str) -> str:
    """Draw the field whose text is in the session under `key`, and return that text."""
    with st.expander("Tools", expanded=bool(st.session_state[key]), icon=":material/build:"):
        st.caption(
            "The model is offered these in every case, beside any that the case has. Evalcore "
            "keeps the calls that it makes, and never runs a tool."
        )
        left, right = st.columns(2)
        text = left.text_area(
            "Tools as JSON",
            key=key,
            height=200,
            placeholder=_EXAMPLE,
            help="Paste them as you would send them to OpenAI, Anthropic or Gemini, or as an MCP "
            "server lists them.",
        )
        with left:
            _offer_upload(key)
        with right:
            _show_tools(text or "")
    return text or ""


def _offer_upload(key: str) -> None:
    # A new key empties the uploader, which would otherwise name a file whose text has been edited.
    uploads = st.session_state.get(f"uploads of {key}", 0)
    upload_key = f"upload {uploads} of {key}"

    def take_file() -> None:
        file = st.session_state[upload_key]
        if file is None:
            return
        st.session_state[f"uploads of {key}"] = uploads + 1
        data = file.getvalue()
        try:
            st.session_state[key] = data.decode(json.detect_encoding(data))
        except UnicodeDecodeError:
            st.session_state[f"unreadable {key}"] = True

    st.file_uploader(
        "Or upload a file of tools",
        type=["json", "jsonl", "txt"],
        key=upload_key,
        on_change=take_file,
        max_upload_size=2,
    )
    if st.session_state.pop(f"unreadable {key}", False):
        show.warn(["That file is not JSON in Unicode. Save it as UTF-8, and upload it again."])


def _show_tools(text: str) -> None:
    try:
        tools = read_tools(text)
    except ValueError as error:
        show.warn([f"The tools cannot be read, because {error}."])
        return
    if tools:
        show.card("aside", count(len(tools), "tool"), readable_tools(tools), _MAX_SHOWN_CHARS)
