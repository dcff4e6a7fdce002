"""The Models page's tab for a user's own services, which the rest of Evalcore calls endpoints."""

from functools import partial

import streamlit as st

from evalcore.records.models import SavedModel
from evalcore.records.text import markdown_text, quoted
from pages.common import address, downloads, show
from pages.common.navigation import link
from pages.common.shell import workspace
from pages.parts.endpoints.form import CLOSED, show_form
from pages.parts.endpoints.form_state import EndpointForm
from pages.parts.models.removal import offer_to_delete_model
from pages.parts.models.renaming import offer_to_rename_model
from pages.parts.models.versions import show_versions


def show_endpoints() -> None:
    """Show the saved endpoints, or the form for the one that the address names."""
    saved = workspace().endpoints.all()
    edited_name, copied_name = st.query_params.get("endpoint"), st.query_params.get("copy")
    with st.container():  # With it, what follows keeps its place.
        for name in (edited_name, copied_name):
            if name and name not in saved:
                show.warn([f"The link names the service {quoted(name)}, which is not here."])
    if edited := saved.get(edited_name or ""):
        _heading(f"Edit {edited.name}", can_go_back=True)
        form = EndpointForm(f"edit {edited.name}", edited.name, edited)
        show_form(form, edited)
        show_versions(edited, form, prefix="endpoint_")
    elif copied := saved.get(copied_name or ""):
        _heading(f"Duplicate {copied.name}", can_go_back=True)
        show_form(EndpointForm(f"copy {copied.name}", f"{copied.name} copy", copied), None)
    elif not saved or "new" in st.query_params:
        _heading("Connect your own service", can_go_back=bool(saved))
        st.caption(
            "A chatbot, a search assistant or anything else that answers over HTTP can be run, "
            "compared and gated like a model."
        )
        show_form(EndpointForm("new", "", None), None)
    else:
        st.button("Connect another service", icon=":material/add:", on_click=_opener(new="yes"))
        for each in saved.values():
            _card(each)


def _opener(**parameters: str) -> partial[None]:
    return partial(address.update, **(CLOSED | parameters))


def _heading(title: str, *, can_go_back: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(markdown_text(title), anchor=False)
        if can_go_back:
            st.button(
                "All services", type="tertiary", icon=":material/arrow_back:", on_click=_opener()
            )


def _card(saved: SavedModel) -> None:
    name, endpoint = saved.name, saved.endpoint
    assert endpoint
    models, endpoints = workspace().models, workspace().endpoints
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"**{markdown_text(name)}** :gray[version {saved.version}]", width="stretch"
            )
            st.button(
                "Edit",
                key=f"edit service {name}",
                icon=":material/edit:",
                on_click=_opener(endpoint=name),
            )
            st.button(
                "Duplicate",
                key=f"duplicate service {name}",
                icon=":material/content_copy:",
                on_click=_opener(copy=name),
            )
            if st.button("Rename", key=f"rename service {name}", icon=":material/label:"):
                offer_to_rename_model(name)
            downloads.button(
                "Download",
                partial(endpoints.to_yaml, name),
                downloads.file_name(name, ".yaml"),
                mime="application/yaml",
                key=f"download service {name}",
                help="A YAML file for the command line. It names a variable for each secret.",
            )
            if st.button("Remove", key=f"remove service {name}", icon=":material/delete:"):
                offer_to_delete_model(name)
        show.verbatim_note(f"{endpoint.method} {endpoint.url}")
        if problem := endpoints.missing_secret(endpoint):
            show.warn([problem])
        with st.container(horizontal=True):
            link("run", f"Run {name} on a dataset", model=name)
            versions = models.versions(name)
            if len(versions) > 1:
                before, after = versions[-2:]
                link(
                    "run",
                    f"Compare versions {before.version} and {after.version}",
                    model=models.reference(before),
                    against=models.reference(after),
                )
