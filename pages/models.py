"""The Models page: connections, services, saved models, prices, and the budget and defaults."""

import streamlit as st

from pages.common import address
from pages.common.navigation import link
from pages.parts.endpoints.tab import show_endpoints
from pages.parts.models import connections, defaults, prices, saved_models

st.title("Models", anchor=False)
connections_tab, services_tab, saved_tab, prices_tab, defaults_tab = address.tabs(
    {
        "connections": "Connections",
        "services": "Your own service",
        "saved": "Saved models",
        "prices": "Prices",
        "defaults": "Budget and defaults",
    }
)
with connections_tab:
    connections.show_connections()
if services_tab.open:
    with services_tab:
        show_endpoints()
with saved_tab:
    saved_models.show_saved_models()
if prices_tab.open:
    with prices_tab:
        prices.show_prices()
with defaults_tab:
    defaults.defaults_form()

link("run", "Run models on a dataset")
