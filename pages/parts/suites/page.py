"""The Leaderboard's suites: the choice of one, and its results or the form that makes it."""

import streamlit as st

from evalcore.records.suites import Suite, SuiteRound
from evalcore.records.text import quoted, with_and
from pages.common import address, show
from pages.common.navigation import link
from pages.common.shell import workspace
from pages.parts.suites import editing, entries, from_runs, managing, new_answers, results, running

PARAMETERS = ("suite", "round", "margin", "edit", "title")
"""What the address holds of suites. `edit` is "new" or "saved" while the form is open."""


def show_suites() -> None:
    """Draw the form if the address asks for it, and otherwise a suite or the way to the first."""
    if st.query_params.get("edit") == "new":
        editing.edit_new()
        return
    titles = workspace().suites.titles()
    if not titles:
        _show_empty_state()
        return
    saved = workspace().suites.all()
    if st.query_params.get("edit") == "saved" and st.query_params.get("suite") in saved:
        editing.edit_saved(saved[st.query_params["suite"]])
        return

    toolbar = st.container(horizontal=True, vertical_alignment="bottom")
    messages = st.container()
    address.pin(suite=titles[0])
    with toolbar:
        title = address.choice(
            "Suite", "suite", titles, titles[0], clears=["round", "margin"], warn_in=messages
        )
        rounds = workspace().suites.rounds(title)
        shown = results.choose_round(rounds, messages) if rounds else None
        suite = saved.get(title)
        if suite:
            running.run_button(suite, rounds, messages)
            st.button("Edit", icon=":material/edit:", on_click=lambda: address.update(edit="saved"))
        managing.menu(title, suite, messages)
    with st.container():
        if suite:
            new_answers.offer(suite, rounds)
    if shown:
        if suite is None:
            _explain_unsaved(rounds[0])
        results.show_round(shown, rounds, suite)
    elif suite:
        _show_not_run(suite)


def _show_empty_state() -> None:
    st.info(
        "A suite runs several models on several datasets with one button, and again next week. You "
        "get one table, which model to use, and what has really changed since the last time.",
        icon=":material/lightbulb:",
    )
    if not workspace().datasets.all():
        link("datasets", "Add a dataset first")
        return
    label = "Make a suite"
    if proposal := from_runs.propose(workspace().runs.all()):
        show.say(f"You already have runs of {proposal.size}. The form starts from those.")
        label = "Make a suite from these runs"
    st.button(label, type="primary", icon=":material/add:", on_click=editing.open_new)


def _show_not_run(suite: Suite) -> None:
    st.info("This suite has not been run yet. Its table will be here.", icon=":material/lightbulb:")
    models = [*entries.models_by_label(suite), *entries.StoredDatasets().all_outputs(suite)]
    datasets = list(entries.datasets_by_label(suite))
    show.note(f"It runs {with_and(models or ['the default model'])} on {with_and(datasets)}.")


def _explain_unsaved(latest: SuiteRound) -> None:
    source = f"the file {quoted(latest.file)}" if latest.file else "Python"
    show.note(
        f"This suite was run from {source}, and is not saved here. To run it from this page, make "
        "a new suite with the same title, which goes on from these rounds."
    )
