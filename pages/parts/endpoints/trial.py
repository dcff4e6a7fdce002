"""The second step of the form for an endpoint: a test request, and the reply to it."""

import json
from typing import Any, NamedTuple

import streamlit as st

from evalcore.records.datasets import Case, Dataset
from evalcore.records.endpoint_replies import EndpointResponse
from evalcore.records.endpoint_templates import placeholders
from evalcore.records.endpoints import PATH_TITLES, Endpoint
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Settings
from evalcore.records.reply_proposals import likely_answer, likely_extras
from evalcore.records.text import clip, count, duration, markdown_text
from pages.common import show
from pages.common.shell import explained, workspace
from pages.parts.endpoints.form_state import EndpointForm, editor

_TYPED = "A text that I type"
_MAX_SHOWN_CHARS = 20_000
_FORM_NAMES = {"json": "JSON", "text": "plain text", "html": "a web page"}


class Trial(NamedTuple):
    """A test request, the texts that it was filled with, and the response."""

    request: Endpoint | None
    sent: list[str]
    response: EndpointResponse


def offer_test(form: EndpointForm) -> Trial | None:
    """Draw what to send and the button that sends it. Return the latest test, if there is one."""
    request = form.request()
    datasets = {dataset.ref: dataset for dataset in workspace().datasets.all()}
    source = _TYPED
    with st.container():
        if datasets:
            source = st.selectbox(
                "Test it with",
                [_TYPED, *datasets],
                format_func=lambda ref: f"A case of {ref}" if ref in datasets else ref,
                key=form.key("test source"),
                width=400,
            )
    with st.container():
        if source in datasets:
            question: Any = _choose_case(form, datasets[source])
        else:
            question = _type_texts(form, request)
    messages = st.container()  # Below the button, an error could be off the screen.
    if st.button("Send a test request", icon=":material/send:"):
        form.memory.pop("trial", None)
        with messages, explained(), st.spinner("Waiting for the reply…"):
            _send(form, question)
            st.rerun()
    trial: Trial | None = form.memory.get("trial")
    return trial


def _type_texts(form: EndpointForm, request: Endpoint | None) -> dict[str, str]:
    columns = ["input"]
    if request and not editor().missing(request):
        columns = editor().columns(request) or columns
    return {
        column: st.text_area(
            "Test question" if column == "input" else markdown_text(f"Test text for {column}"),
            key=form.test_text_key(column),
            height=68,
            persist_state="session",
        )
        for column in columns
    }


def _choose_case(form: EndpointForm, dataset: Dataset) -> tuple[Dataset, Case]:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = st.number_input(
            "Case", min_value=1, max_value=dataset.size, key=form.key(dataset.ref), width=140
        )
        (case,) = workspace().datasets.at(dataset, [number - 1])
        show.verbatim_note(clip(case.input, 200))
    return dataset, case


def _send(form: EndpointForm, question: dict[str, str] | tuple[Dataset, Case]) -> None:
    endpoint = form.endpoint()
    if not placeholders(endpoint):
        raise EvalcoreError("Pick which value of the request is the question first.")
    if isinstance(question, dict):
        if not any(text.strip() for text in question.values()):
            raise EvalcoreError("Type a question to send.")
        response, sent = editor().test(endpoint, question), list(question.values())
    else:
        settings = Settings.parse(form.settings(), "The endpoint")
        response, values = editor().test_case(endpoint, settings, *question)
        sent = [question[1].input, *(each for each in values.values() if isinstance(each, str))]
    form.memory["trial"] = Trial(form.request(), sent, response)
    if response.problem or form["answer"]:
        return
    fields = editor().read(endpoint, response).fields
    form.set(answer=likely_answer(fields, sent) or "")
    if not any(form[part] for part in PATH_TITLES if part != "answer"):
        form.set(**likely_extras(fields))


def show_reply(form: EndpointForm, trial: Trial) -> None:
    """Show the reply as it came."""
    response = trial.response
    kind = _FORM_NAMES.get(response.form) or f"a stream of {count(len(response.events), 'event')}"
    title = f"The reply: status {response.status}, {kind}, in {duration(response.latency_ms)}"
    text = response.text
    if response.form == "json":
        text = json.dumps(response.data, indent=2, ensure_ascii=False)
    show.card("aside", title, text or "(empty)", _MAX_SHOWN_CHARS)
    if trial.request and not trial.request.answers_like(form.request()):
        st.caption("The request has changed since this reply. Send it again to check it.")
