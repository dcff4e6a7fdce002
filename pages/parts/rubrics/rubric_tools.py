"""What surrounds the rubric editor: import and export, the versions, and trying a draft."""

from functools import partial

import streamlit as st

from evalcore.records.datasets import Dataset
from evalcore.records.rubrics import Rubric
from evalcore.reports.sentences.rubrics import rubric_changes
from pages.common import address, downloads, limits, pickers, show
from pages.common.navigation import link
from pages.common.replacing import save_or_ask
from pages.common.shell import as_upload, explained, workspace
from pages.parts.rubrics.rubric_form import open_rubric
from pages.parts.runs import scoring_form


def import_export_button(rubric: Rubric) -> None:
    """Draw the menu that downloads this rubric, or imports another."""
    rubrics = workspace().rubrics
    with st.popover("Import or export", icon=":material/swap_vert:"):
        for language in ("YAML", "JSON"):
            downloads.button(
                f"Download {language}",
                partial(rubrics.export, rubric, as_json=language == "JSON"),
                downloads.file_name(rubric.name, f".{language.lower()}"),
                help=f"This is version {rubric.version}, as it was saved.",
                width="stretch",
            )
        if file := st.file_uploader("Import a rubric", type=["yaml", "yml", "json"]):
            with explained():
                _import_form(rubrics.read(as_upload(file)), key=f"import {file.file_id}")


def _import_form(imported: Rubric, key: str) -> None:
    name = st.text_input("Name of the imported rubric", imported.name, key=key)

    def save(replace: bool) -> str:
        named = Rubric.parse(imported.model_dump() | {"name": name}, "The rubric")
        saved = workspace().rubrics.create(named, replace=replace)
        open_rubric(saved)
        return f"Imported {saved.name} as version {saved.version}."

    if st.button("Save the imported rubric", type="primary"):
        save_or_ask(save, "Save as its next version")


def show_versions(name: str) -> None:
    """Show what changed between two versions of a rubric, which are the last two at first."""
    versions = {str(rubric.version): rubric for rubric in workspace().rubrics.versions(name)}
    if not versions:
        st.caption("This rubric is not saved yet.")
        return
    if len(versions) < 2:
        st.caption("There is one version so far. Each save adds another.")
        return
    numbers = list(versions)
    with st.container(horizontal=True):
        old = address.choice("From version", "old", numbers, numbers[-2])
        new = address.choice("To version", "new", numbers, numbers[-1])
    changes = rubric_changes(versions[old], versions[new])
    for change in changes:
        show.say(change)
    if not changes:
        show.say("Nothing changed.")


def five_cases_form(draft: Rubric, saved_name: str) -> None:
    """Draw the form that has a judge apply a draft to a few cases."""
    left, right = st.columns(2)
    with right:
        judge = pickers.model("Judge", "trial judge", workspace().settings.judge)
        base_url = pickers.server_address([judge], "trial url")
    with left:
        dataset = pickers.dataset()
    exact_prompt(draft, dataset)
    if judge:
        options = {"judge": judge, "rubric": draft, "base_url": base_url}
        options |= limits.advanced_token_limits("trial")
        scoring_form.try_out(dataset, options, "Try on five cases")
    run_link(saved_name, dataset)


def exact_prompt(draft: Rubric, dataset: Dataset) -> None:
    """Offer to show what a judge is sent when it grades one answer by a draft."""
    with st.expander("The exact prompt, for the first case"), explained():
        answers = workspace().runs.sample_answers(dataset, 1)
        st.code(workspace().rubrics.prompt(draft, dataset, answers), language=None, wrap_lines=True)


def run_link(saved_name: str, dataset: Dataset) -> None:
    """Link to a new run with a rubric, if it has been saved."""
    if saved_name in workspace().rubrics.all():
        label = f"Use {saved_name}, as last saved, in a run"
        link("run", label, dataset=dataset.ref, rubric=saved_name)
