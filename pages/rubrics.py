"""The Rubrics page, where what a judge looks for is written in a form, and tried."""

import streamlit as st

from pages.common import pickers
from pages.common.shell import done, explained, workspace
from pages.parts.rubrics import rubric_form, rubric_tools

st.title("Rubrics", anchor=False)
st.caption(
    "A judge scores each criterion from 0 to 10. An answer passes when the weighted mean "
    "reaches the passing score, and no critical criterion is below it."
)
rubrics = workspace().rubrics.all()
with st.container(horizontal=True, vertical_alignment="bottom"):
    name = pickers.in_url(
        "Start from",
        "rubric",
        list(rubrics),
        default="default",
        show=lambda name: f"{name}, version {rubrics[name].version}",
    )
    rubric_tools.import_export_button(rubrics[name])

draft, save_pressed = rubric_form.rubric_editor(rubrics[name])
if draft and save_pressed:
    with explained():
        saved = workspace().rubrics.save(draft)
        st.query_params["rubric"] = saved.name
        done(f"Saved {saved.name} as version {saved.version}. Old runs keep the version they used.")

trial_tab, versions_tab = st.tabs(["Try this draft", "Versions"], on_change="rerun")
with versions_tab:
    rubric_tools.show_versions(name)
if trial_tab.open and draft:
    with trial_tab:
        rubric_tools.trial_form(draft, saved_name=name)
