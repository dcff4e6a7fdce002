"""The Models page: connections, saved models, prices, and the workspace's budget and defaults."""

import streamlit as st

from pages.common import pickers
from pages.common.navigation import link
from pages.parts.models import connections, defaults, saved_models

st.title("Models", anchor=False)
pickers.open_tab_on_arrival("models tab", "Prices", wanted=st.query_params.get("tab") == "prices")
connections_tab, saved_tab, prices_tab, defaults_tab = st.tabs(
    ["Connections", "Saved models", "Prices", "Budget and defaults"],
    key="models tab",
    on_change="rerun",
)
with connections_tab:
    connections.show_connections()
with saved_tab:
    saved_models.show_saved_models()
if prices_tab.open:
    with prices_tab:
        connections.show_prices()
with defaults_tab:
    defaults.defaults_form()

link("run", "Run models on a dataset")
