"""The Blind review page. It shows no model's name, no judge's opinion, and not which side leads."""

import streamlit as st

from evalcore.workspace.demos import is_open_ended_demo
from pages.common import address, menu
from pages.common.shell import workspace
from pages.parts.review import browser, results, reviewer, scope, voting

menu.show_title("review")
browser.load_script()
runs = scope.choose_runs(workspace().runs.all())
name = st.session_state.get("signed_in_as") or reviewer.ask_name()
with st.container(horizontal=True, vertical_alignment="center"):
    if not st.session_state.get("signed_in_as"):
        reviewer.show_name(name)
    kind = scope.choose_kind(runs)
    shared = kind != "decide" and address.toggle(
        "Skip what others have reviewed",
        "skip_reviewed",
        help="Off, reviewers get the same cases, which shows how well people agree.",
    )
if is_open_ended_demo(runs) and kind == "choose":
    st.caption("Pick the answer that you would send to the customer. The context is the policy.")
voting.show_next_task(workspace().reviews.session(runs, name, kind, shared=shared), kind)
results.links(runs, kind)
