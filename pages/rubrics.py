"""Rubrics: what a judge looks for, as a form."""

import streamlit as st

from evalcore.reports.sentences.rubrics import rubric_changes
from pages.common import downloads, pickers, show
from pages.common.shell import as_upload, done, explained, link, workspace
from pages.parts.rubrics import rubric_form
from pages.parts.runs import scoring_form

rubrics = workspace().rubrics
st.title("Rubrics", anchor=False)
st.caption(
    "A judge scores each criterion from 0 to 10. An answer passes when the weighted mean "
    "reaches the passing score, and no critical criterion is below it."
)

known = rubrics.all()
with st.container(horizontal=True, vertical_alignment="bottom"):
    name = pickers.in_url(
        "Start from", "rubric", list(known), "default", lambda n: f"{n}, version {known[n].version}"
    )
    with st.popover("Import or export", icon=":material/swap_vert:"):
        for label, suffix in (("YAML", ".yaml"), ("JSON", ".json")):
            text = rubrics.export(known[name], as_json=label == "JSON")
            st.download_button(
                f"Download {label}",
                text,
                downloads.file_name(name, suffix),
                on_click="ignore",
                width="stretch",
            )
        file = st.file_uploader("Import a rubric", type=["yaml", "yml", "json"])
        if file:
            with explained():
                imported = rubrics.read(as_upload(file))
                if st.button("Save the imported rubric", type="primary"):
                    saved = rubrics.save(imported)
                    st.query_params["rubric"] = saved.name
                    done(f"Imported {saved.name} as version {saved.version}.")

draft, save = rubric_form.edit(known[name])
if draft and save:
    with explained():
        saved = rubrics.save(draft)
        st.query_params["rubric"] = saved.name
        done(f"Saved {saved.name} as version {saved.version}. Old runs keep the version they used.")

trial, history = st.tabs(["Try this draft", "Versions"], on_change="rerun")
with history:
    versions = {rubric.version: rubric for rubric in rubrics.versions(name)}
    if len(versions) < 2:
        st.caption("There is one version so far. Each save adds another.")
    else:
        with st.container(horizontal=True):
            old = st.selectbox("From version", list(versions), len(versions) - 2)
            new = st.selectbox("To version", list(versions), len(versions) - 1)
        for line in rubric_changes(versions[old], versions[new]) or ["Nothing changed."]:
            show.say(line)
with trial:
    if trial.open and draft:
        left, right = st.columns(2)
        with right:
            judge = pickers.model("Judge", "trial judge", workspace().settings.judge)
            address = pickers.server_address([judge], "trial url")
        with left:
            dataset = pickers.dataset()
        with st.expander("The exact prompt, for the first case"), explained():
            st.code(
                rubrics.prompt(draft, dataset, workspace().runs.sample_answers(dataset, 1)),
                None,
                wrap_lines=True,
            )
        if judge:
            scoring_form.try_out(
                dataset, {"judge": judge, "rubric": draft, "base_url": address}, "Try on five cases"
            )
        link("run", f"Use {name}, as last saved, in a run", dataset=dataset.ref, rubric=name)
