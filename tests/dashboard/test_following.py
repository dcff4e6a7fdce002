"""The box that follows runs, beside the rest of a page."""

from streamlit.testing.v1 import AppTest

import evalcore
from tests.support.tools import TICKETS


def page():
    import streamlit as st

    from pages.parts import live

    if st.session_state.pop("seen running", False):
        live.follow(["1"])
    if st.button("Start"):
        st.success("Started")


def test_a_run_that_ends_while_the_page_is_drawn_swallows_no_click():
    evalcore.run(TICKETS, scorers=["numeric"])
    app = AppTest.from_function(page, default_timeout=60).run()
    app.session_state["seen running"] = True
    app.button[0].click().run()
    assert [message.value for message in app.success] == ["Started"]
