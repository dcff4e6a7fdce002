"""The Leaderboard page, which ranks several models on one dataset, or on a suite of them."""

import streamlit as st

from pages.common import address, menu
from pages.common.shell import workspace
from pages.parts.leaderboard import one_dataset
from pages.parts.suites import page as suites

VIEWS = {"dataset": "One dataset", "suites": "A suite"}
OF_ONE_DATASET = ("dataset", "run", "metric", "rater")


def default_view() -> str:
    """Return the view that a link is about. A link about neither shows a suite, if there is one."""
    if address.current(*suites.PARAMETERS):
        return "suites"
    if address.current(*OF_ONE_DATASET) or not workspace().suites.titles():
        return "dataset"
    return "suites"


with st.container(horizontal=True, vertical_alignment="center"):
    menu.show_title("leaderboard")
    view = address.choice(
        "Rank the models on",
        "view",
        list(VIEWS),
        default_view(),
        show=VIEWS.__getitem__,
        widget=st.segmented_control,
        clears=[*OF_ONE_DATASET, *suites.PARAMETERS],
        required=True,
        label_visibility="collapsed",
    )
if view == "suites":
    suites.show_suites()
else:
    one_dataset.show_leaderboard()
