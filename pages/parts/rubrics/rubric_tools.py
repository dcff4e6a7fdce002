"""What surrounds the rubric editor: import and export, the versions, and trying a draft."""

import streamlit as st

from evalcore.records.rubrics import Rubric
from evalcore.reports.sentences.rubrics import rubric_changes
from pages.common import downloads, limits, pickers, show
from pages.common.navigation import link
from pages.common.shell import as_upload, done, explained, workspace
from pages.parts.runs import scoring_form


def import_export_button(rubric: Rubric) -> None:
    """Draw the menu that downloads this rubric, or imports another."""
    rubrics = workspace().rubrics
    with st.popover("Import or export", icon=":material/swap_vert:"):
        for language in ("YAML", "JSON"):
            st.download_button(
                f"Download {language}",
                data=rubrics.export(rubric, as_json=language == "JSON"),
                file_name=downloads.file_name(rubric.name, f".{language.lower()}"),
                on_click="ignore",
                width="stretch",
            )
        file = st.file_uploader("Import a rubric", type=["yaml", "yml", "json"])
        if file is None:
            return
        with explained():
            imported = rubrics.read(as_upload(file))
            if st.button("Save the imported rubric", type="primary"):
                saved = rubrics.save(imported)
                st.query_params["rubric"] = saved.name
                done(f"Imported {saved.name} as version {saved.version}.")


def show_versions(name: str) -> None:
    """Show what changed between two versions of a rubric, which are the last two at first."""
    versions = {rubric.version: rubric for rubric in workspace().rubrics.versions(name)}
    if len(versions) < 2:
        st.caption("There is one version so far. Each save adds another.")
        return
    with st.container(horizontal=True):
        old = st.selectbox("From version", list(versions), index=len(versions) - 2)
        new = st.selectbox("To version", list(versions), index=len(versions) - 1)
    changes = rubric_changes(versions[old], versions[new])
    for change in changes:
        show.say(change)
    if not changes:
        show.say("Nothing changed.")


def trial_form(draft: Rubric, saved_name: str) -> None:
    """Draw the form that has a judge apply a draft to a few cases."""
    left, right = st.columns(2)
    with right:
        judge = pickers.model("Judge", "trial judge", workspace().settings.judge)
        address = pickers.server_address([judge], "trial url")
    with left:
        dataset = pickers.dataset()
    with st.expander("The exact prompt, for the first case"), explained():
        answers = workspace().runs.sample_answers(dataset, 1)
        st.code(workspace().rubrics.prompt(draft, dataset, answers), language=None, wrap_lines=True)
    if judge:
        options = {"judge": judge, "rubric": draft, "base_url": address}
        options |= limits.advanced_token_limits("trial")
        scoring_form.try_out(dataset, options, "Try on five cases")
    link(
        "run", f"Use {saved_name}, as last saved, in a run", dataset=dataset.ref, rubric=saved_name
    )
