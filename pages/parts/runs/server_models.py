"""The models to pick on the New run page, with those of the server whose address is typed there."""

from collections.abc import Sequence

import streamlit as st

from evalcore.records.errors import EvalcoreError
from evalcore.records.text import markdown_text
from pages.common import pickers
from pages.common.navigation import link
from pages.common.shell import explained, workspace
from pages.parts.runs.kept_form import KEY

_LISTINGS = "models by typed address"


def choices() -> list[str]:
    """Return the workspace's models, followed by those that the typed server lists."""
    listed, _ = _listing()
    own = pickers.model_choices(workspace().settings.model, to_answer=True)
    return list(dict.fromkeys([*own, *listed]))


def offer_to_list(offered: Sequence[str], chosen: Sequence[str | None]) -> None:
    """Say why a server's models are not among those offered, and draw the way to get them."""
    models = workspace().models
    _, problem = _listing()
    providers = {name.partition(":")[0] for name in models.choices() if ":" in name}
    with st.container(horizontal=True, vertical_alignment="center"):
        if problem and (pickers.needs_address(chosen) or not (offered or any(chosen))):
            text = f"The server's models could not be listed. {problem}"
            st.caption(markdown_text(text), width="content")
            st.button("Try again", type="tertiary", on_click=st.session_state[_LISTINGS].clear)
        for name in models.connections():
            label = markdown_text(f"List the models of {name}")
            if name not in providers and st.button(label, type="tertiary", icon=":material/list:"):
                with explained():
                    if not models.on_offer(name):
                        raise EvalcoreError(f"{name} lists no models. Type one, as {name}:NAME.")
                    st.rerun()
        if not offered:
            link("models", "Connect a provider or a server to pick its models")
        offer_own_service()


def offer_own_service() -> None:
    """Link to the form that connects a user's own service, until one is saved."""
    if not workspace().endpoints.all():
        link("models", "Connect your own service", tab="services")


def _listing() -> tuple[list[str], str]:
    """Return the typed server's models, or why there are none. It is asked once in a session."""
    address = st.session_state.get(f"{KEY} url")
    if not address:
        return [], ""
    listings: dict[str, tuple[list[str], str]] = st.session_state.setdefault(_LISTINGS, {})
    if address not in listings:
        try:
            listings[address] = (workspace().models.on_offer("compatible", address), "")
        except EvalcoreError as error:
            listings[address] = ([], str(error))
    names, problem = listings[address]
    if not names:
        return [], problem
    provider = workspace().playground.connected("compatible:NAME", address).partition(":")[0]
    return [f"{provider}:{name}" for name in names], ""
