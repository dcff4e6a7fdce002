"""The third step of the form for an endpoint: which fields of the reply hold what."""

import streamlit as st

from evalcore.records.endpoint_replies import EndpointReading
from evalcore.records.endpoints import PATH_TITLES
from evalcore.records.errors import EvalcoreError
from evalcore.records.reply_proposals import is_echo
from evalcore.records.text import clip, digest, with_and
from pages.common import show
from pages.common.shell import explained, show_error
from pages.parts.endpoints.form_state import EndpointForm, editor
from pages.parts.endpoints.trial import Trial

_WHOLE_REPLY = "@"
_MAX_ANSWER_CHARS = 5_000
_HELP = {
    "context": "The passages that the service found. A judge can check the answer against them.",
    "retrieved": "The ids of the documents that it found, for recall and precision.",
    "tool_calls": "The tools that it called, with their arguments.",
    "cost": "In dollars. With it, the budget limits the calls to this service.",
}
_NUMBER_PARTS = ("input_tokens", "output_tokens", "cost")
_STREAMS = {"auto": "Let the events decide", "deltas": "Join the pieces", "last": "Take the last"}


def reading_of(form: EndpointForm, trial: Trial | None) -> EndpointReading | None:
    """Return what a run would make of the test's reply, or None if that cannot be told."""
    request = form.request()
    if trial and request and not editor().missing(request):
        with explained():
            return editor().read(form.endpoint(), trial.response)
    return None


def choose_answer(form: EndpointForm, trial: Trial | None, reading: EndpointReading | None) -> None:
    """Draw the choice of the answer's field, and show the answer that it gives."""
    _choose_path(form, "answer", "Field that holds the answer", trial, reading)
    if not trial or not reading:
        return
    if reading.answer is None and reading.fields and not (form["answer"] or trial.response.problem):
        st.info("No field is plainly the answer. Pick it from the list.")
    elif reading.answer is None:
        show_error(EvalcoreError(reading.error))
    else:
        show.card("aside", "The answer that would be scored", reading.answer, _MAX_ANSWER_CHARS)
        if is_echo(reading.answer, trial.sent):
            show.warn(["This only repeats what was sent. Check that it is the service's answer."])


def choose_extras(form: EndpointForm, trial: Trial | None, reading: EndpointReading | None) -> None:
    """Draw the choice of the fields for the context, the tool calls, the tokens and the cost."""
    parts = [part for part in PATH_TITLES if part != "answer"]
    chosen = [part for part in parts if form[part]]
    with st.expander("Context, tool calls, tokens and cost", expanded=bool(chosen)):
        for row in (parts[:2], parts[2:4], parts[4:]):
            for part, column in zip(row, st.columns(2), strict=True):
                with column:
                    _choose_path(form, part, PATH_TITLES[part], trial, reading)
        if reading and reading.answer is not None:
            absent = [PATH_TITLES[part].lower() for part in chosen if not reading.found.get(part)]
            if absent:
                show.warn([f"This reply has nothing in the field for {with_and(absent)}."])


def stream_fields(form: EndpointForm) -> None:
    """Draw the settings for failures and streams, which few services need."""
    with st.container(horizontal=True):
        st.text_input(
            "Field that reports a failure",
            help="A reply that has anything here is an error, whatever its status.",
            **form.bound("error"),
        )
        st.selectbox(
            "Answer in a stream",
            list(_STREAMS),
            format_func=lambda name: _STREAMS[name],
            **form.bound("stream"),
        )
        st.text_input("Events that hold the answer", placeholder="All", **form.bound("event"))
        st.text_input(
            "Last event of a stream",
            placeholder="Such as [DONE]",
            help="A stream without it counts as cut off.",
            **form.bound("done"),
        )


def _choose_path(
    form: EndpointForm, part: str, label: str, trial: Trial | None, reading: EndpointReading | None
) -> None:
    labels = {}
    if reading and trial and not trial.response.problem:
        fields = reading.fields
        if part in _NUMBER_PARTS:
            fields = tuple(sorted(fields, key=lambda field: field.kind != "number"))
        for field in fields:
            name = "The whole reply" if field.path == _WHOLE_REPLY else field.path
            echo = " (repeats what was sent)" if is_echo(field.value, trial.sent) else ""
            labels[field.path] = f"{name}{echo}: {clip(field.value, 80)}"
    if form[part]:
        labels.setdefault(form[part], form[part])
    placeholder = "None"
    if part == "answer" and reading and reading.answer is not None:
        placeholder = "The whole reply"
    elif part == "answer":
        placeholder = "Pick one" if labels else "Send a test request to list the fields"
    st.selectbox(
        label,
        list(labels),
        index=None,
        format_func=lambda path: labels.get(path, path),
        accept_new_options=True,
        placeholder=placeholder,
        help=f"{_HELP.get(part, '')} You can also type a JMESPath, such as reply.text.",
        # The browser knows an option by its label, so other labels need another widget.
        **form.bound(part, variant=digest(*labels.values()), empty=None),
    )
