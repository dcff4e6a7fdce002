"""The form that connects a service, or changes a saved one."""

import streamlit as st

from evalcore.records.endpoint_replies import EndpointReading
from evalcore.records.endpoint_templates import placeholders
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import SavedModel, Settings
from evalcore.records.text import as_typed
from pages.common import address
from pages.common.replacing import save_form, save_or_ask
from pages.parts.endpoints import reply_fields, request_fields, trial
from pages.parts.endpoints.form_state import EndpointForm, editor
from pages.parts.models import model_form
from pages.parts.models.tools_field import tools_field

CLOSED = dict.fromkeys(["endpoint", "copy", "new", "endpoint_version", "endpoint_against"])
"""The changes to the address that close the form."""


def show_form(form: EndpointForm, edited: SavedModel | None) -> None:
    """Draw the form. `edited` is the saved endpoint that it changes, if it changes one."""
    st.markdown("**1. The request**")
    request_fields.offer_to_paste(form)
    request_fields.request_fields(form)

    st.markdown("**2. Try it**")
    latest = trial.offer_test(form)
    with st.container():  # With it, the fields below keep their place.
        if latest:
            trial.show_reply(form, latest)

    st.markdown("**3. The answer**")
    with st.container():
        reading = reply_fields.reading_of(form, latest)
    with st.container():
        reply_fields.choose_answer(form, latest, reading)
    reply_fields.choose_extras(form, latest, reading)
    _more_settings(form)
    _offer_save(form, edited, reading)


def _more_settings(form: EndpointForm) -> None:
    request = form.request()
    names = {name.lower() for name in placeholders(request)} if request else set()
    with st.expander("More settings"):
        with st.container(horizontal=True):
            st.number_input(
                "Most requests a minute",
                min_value=1,
                value=None,
                placeholder="No limit",
                **form.bound("requests_per_minute", empty=None),
            )
            st.text_input(
                "Headers that are no secret",
                key=form.typed_key("public_headers"),
                placeholder="Such as X-Tenant, X-Region",
                help="Any other header's value is hidden, apart from usual ones such as Accept. "
                "Type a hidden value again to see it.",
            )
        reply_fields.stream_fields(form)
        if names & {"system", "messages"} or form["system"] or form["prompt"]:
            model_form.prompts(form.prefix, Settings())
    with st.container():
        if "tools" in names or form["tools"]:
            tools_field(form.key("tools"))


def _offer_save(
    form: EndpointForm, edited: SavedModel | None, reading: EndpointReading | None
) -> None:
    messages = st.container()  # Below the button, an error could be off the screen.
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(
            "Name for this service", placeholder="support-bot", width=300, **form.bound("name")
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            save_pressed = st.button("Save the service", type="primary")
            form.show_status()

    def save(replace: bool) -> str:
        endpoint = form.endpoint()
        was_plain_text = edited and edited.endpoint and not edited.endpoint.answer
        is_plain_text = reading.answer is not None if reading else was_plain_text
        if not endpoint.answer and not is_plain_text:
            raise EvalcoreError("Send a test request, and pick the field that holds the answer.")
        if not as_typed(name):
            raise EvalcoreError("Give the service a name.")
        saved = editor().save(name, endpoint, replace=replace, **form.settings())
        form.discard()
        address.update(**CLOSED)
        if saved.version == 1:
            return f"Saved {saved.name}."
        return f"Saved {saved.name} as version {saved.version}."

    with messages:
        if save_pressed and edited and as_typed(name) == edited.name:
            save_form(form, lambda: save(replace=True))
        elif save_pressed:
            save_or_ask(save, "Save as a new version")
