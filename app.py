"""The dashboard's entry point: `streamlit run app.py`, or `evalcore`."""

import streamlit as st
from starlette.middleware import Middleware

from pages.common import auth, menu, outside_requests, shell, starting


def main() -> None:
    """Show the page asked for.

    As a function given to `st.App`, this also runs for a direct link. In a plain script, the
    folder named `pages` would make Streamlit serve such a link without it.
    """
    st.set_page_config(page_icon=shell.ICON, layout="wide", initial_sidebar_state=220)
    auth.require_sign_in(ACCESS)
    starting.prepare_session()
    shell.show_page(menu.current_page())


outside_requests.stop_address_lookups()
ACCESS = auth.load_access_rules()
app = st.App(
    main,
    secrets=auth.secrets(ACCESS),
    middleware=[*auth.middleware(ACCESS), Middleware(outside_requests.OwnContentOnly)],
    on_script_error=shell.show_error,
)
