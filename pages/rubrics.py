"""The Rubrics page, where what a judge looks for is written in a form, and tried."""

import streamlit as st

from pages.common import address
from pages.common.shell import workspace
from pages.parts.rubrics import describing, manage, rubric_form, rubric_tools, trial_tab
from pages.parts.trust import teaching_result

st.title("Rubrics", anchor=False)
st.caption(
    "A judge gives each criterion a score from 0 to 10, or a yes or no. An answer passes when the "
    "weighted mean reaches the passing score, and no critical criterion fails."
)
drafting_job = describing.receive_draft()
rubrics = workspace().rubrics.all()
with st.container(horizontal=True, vertical_alignment="bottom"):
    name = rubric_form.choose_rubric(rubrics)
    if name in rubrics:
        rubric_tools.import_export_button(rubrics[name])
        manage.buttons(rubrics[name])
    is_describing = describing.switch()
describing.show_work(drafting_job, is_open=is_describing)

draft = rubric_form.rubric_editor(name, rubrics.get(name))
teaching_result.offer_next_step()

try_tab, versions_tab = address.tabs({"try": "Try this draft", "versions": "Versions"})
with versions_tab:
    rubric_tools.show_versions(name)
if try_tab.open and draft:
    with try_tab:
        trial_tab.show_tab(draft, saved_name=name)
