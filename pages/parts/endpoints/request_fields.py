"""The first step of the form for an endpoint: its request, pasted or typed, and its secrets."""

from functools import partial
from typing import get_args

import streamlit as st

from evalcore.records.endpoint_templates import placeholders
from evalcore.records.endpoints import MARK, Endpoint, Method
from evalcore.records.request_values import (
    RequestValue,
    conversation_ids,
    likely_question,
    request_values,
    with_text,
)
from evalcore.records.text import as_typed, clip, markdown_text, quoted
from evalcore.workspace.endpoint_editor import MissingSecret
from pages.common import show
from pages.common.shell import as_upload, explained, show_error
from pages.parts.endpoints.form_state import EndpointForm, editor

_INPUT = "{input}"
_EXAMPLE_COMMAND = """curl https://example.com/ask -H 'Authorization: Bearer …' \\
  -d '{"query": "Where is my order?"}'"""


def offer_to_paste(form: EndpointForm) -> None:
    """Draw the ways to fill the form at once: from a curl command, or from an endpoint's file."""
    # New keys empty both fields, which hold secrets.
    key = form.key(f"paste {st.session_state.get(form.key('pastes'), 0)}")
    with st.expander("Paste a curl command", expanded=not form["url"], icon=":material/terminal:"):
        with st.form(f"form {key}", border=False):
            command = st.text_area(
                "curl command",
                key=key,
                placeholder=_EXAMPLE_COMMAND,
                help="Take it from the service's documentation, from Postman, or from your "
                "browser's “Copy as cURL”. It is only read, and never run.",
            )
            is_pasted = st.form_submit_button("Read the command")
        with st.popover("Or open an endpoint's file", type="tertiary"):
            file = st.file_uploader(
                "Endpoint file", type=["yaml", "yml", "json"], key=f"file {key}", max_upload_size=1
            )
        with explained():
            if is_pasted and (command or not form["url"]):  # A second click finds the field empty.
                _fill(form, *editor().read_curl(command))
            elif file:
                endpoint = editor().hide(as_upload(file))
                form.set_reading(endpoint)
                _fill(form, endpoint, [])
    with st.container():
        show.warn(form.memory.get("notes", []))


def _fill(form: EndpointForm, endpoint: Endpoint, notes: list[str]) -> None:
    form.memory.clear()
    form.memory["notes"] = notes
    form.set_request(endpoint)
    question = likely_question(request_values(endpoint))
    if question and not placeholders(endpoint):
        _make_question(form, endpoint, question)
    st.session_state[form.key("pastes")] = st.session_state.get(form.key("pastes"), 0) + 1
    st.rerun()


def request_fields(form: EndpointForm) -> None:
    """Draw the request's fields, the choice of its question, and a field for each missing secret."""
    with st.container(horizontal=True):
        st.selectbox("Method", get_args(Method), key=form.typed_key("method"), width=120)
        st.text_input(
            "Address of the service",
            key=form.typed_key("url"),
            placeholder="http://localhost:8000/ask",
            autocomplete="off",
        )
    left, right = st.columns(2)
    left.text_area(
        "Headers",
        key=form.typed_key("headers"),
        height=150,
        placeholder="Authorization: Bearer …",
        help="One on each line. A secret is hidden as soon as you leave the field.",
    )
    right.text_area(
        "Body",
        key=form.typed_key("body"),
        height=150,
        placeholder='{"query": "{input}"}',
        help="JSON. {input} stands for each case's question, and {name} for its column of that "
        "name. For a chat service, {messages} is the whole conversation. A case's text is always "
        "sent as a value, whatever quotes or braces it holds.",
    )
    with st.container():  # With it, the fields below keep their place.
        if form.problem:
            show_error(form.problem)
        if request := form.request():
            if request.marks:
                st.caption(
                    "Secrets are kept like keys, and are sent to this server alone. A mark such as "
                    "`secret~1a2b3c4d` stands for each. To change one, type over its mark."
                )
            _ask_for_secrets(form, request)
            _choose_question(form, request)
            show.warn(
                f"Every case is sent with the same {quoted(name)}. If the service remembers a "
                "conversation, the cases will change each other's answers, so take that value out."
                for name in conversation_ids(request)
            )


def _ask_for_secrets(form: EndpointForm, request: Endpoint) -> None:
    for missing in editor().missing(request):
        label = f"Secret for {missing.place}"
        reason = f"Enter it for {request.origin}. It is asked again after a reload or a new server."
        if missing.variable:
            label += f" ({missing.variable})"
            reason = "Paste the value. The dashboard reads no variables."
        key = form.key(f"secret {missing}")
        st.text_input(
            markdown_text(label),
            type="password",
            key=key,
            on_change=partial(_enter_secret, form, missing, key),
            autocomplete="off",
            placeholder="name:password" if missing.scheme.lower() == "basic" else reason,
        )


def _enter_secret(form: EndpointForm, missing: MissingSecret, key: str) -> None:
    request = form.request()
    if request and as_typed(st.session_state[key]):
        with explained():
            form.set_request(editor().enter(request, missing, st.session_state[key]))


def _choose_question(form: EndpointForm, request: Endpoint) -> None:
    """Let the visitor say which value is the question, so that nobody has to write braces."""
    values = request_values(request)
    current = next((value for value in values if value.text == _INPUT), None)
    if placeholders(request) and not (current and form["example"]):
        return
    if not values:
        st.caption("Add a body, or a parameter to the address, to carry the question.")
        return
    labels = {}
    for value in values:
        text = form["example"] if value is current else value.text
        place = "" if value.is_in_body else " in the address"
        labels[f"{value.name}{place}: “{clip(text, 70)}”"] = value
    key = form.key(f"question {list(labels)} {current}")
    st.selectbox(
        "Which value is the question?",
        list(labels),
        index=next((index for index, each in enumerate(labels.values()) if each is current), None),
        key=key,
        on_change=partial(_move_question, form, request, current, labels, key),
        placeholder="Pick the value that each case's question replaces",
        help="Each case's question is sent in its place. The other values stay as they are.",
    )


def _move_question(
    form: EndpointForm,
    request: Endpoint,
    current: RequestValue | None,
    labels: dict[str, RequestValue],
    key: str,
) -> None:
    chosen = labels.get(st.session_state[key])
    if chosen is None or chosen == current:
        return
    if current:
        request = with_text(request, current, form["example"])
    _make_question(form, request, chosen)


def _make_question(form: EndpointForm, request: Endpoint, value: RequestValue) -> None:
    form.set_request(with_text(request, value, _INPUT))
    form.set(example=value.text)
    if not MARK.search(value.text):
        st.session_state[form.key("test input")] = value.text.replace("\\{", "{")
