"""The choice of the runs to review, and of what to do with their answers."""

from collections.abc import Sequence

import streamlit as st

from evalcore.records.runs import Run
from evalcore.workspace.reviews import ReviewKind, review_kinds
from pages.common import address, pickers
from pages.common.navigation import stop_with_link
from pages.common.shell import workspace

UNDECIDED = "undecided"
"""What the address calls the task of deciding the answers that no rule could score."""
_KINDS: dict[str, ReviewKind] = {
    "Pick the better": "choose",
    "Mark pass or fail": "mark",
    UNDECIDED: "decide",
}
"""Each kind of review, under its name in the address."""


def choose_runs(all_runs: Sequence[Run]) -> list[Run]:
    """Draw the choice of runs, and end the page unless there are answers to read.

    The address names them as `runs=1,2,3`, or as `a` and `b`.
    """
    if not all_runs:
        stop_with_link(
            "There are no answers to review yet. Upload some, or open a demo.",
            "home",
            "Start on the home page",
        )
    by_id = {run.id: run for run in all_runs}
    pair: list[str] = []
    if "runs" in st.query_params:
        linked = ",".join(st.query_params.get_all("runs")).split(",")
        address.update(runs=[run_id.strip() for run_id in linked])
    elif len(all_runs) == 1:
        address.pin(runs=list(address.current("a", "b").values()) or [all_runs[0].id])
    else:
        a, b = pickers.default_pair(all_runs)
        address.pin(a=a, b=b)
        pair = list(dict.fromkeys([st.query_params["a"], st.query_params["b"]]))
        if not by_id.keys() >= set(pair):
            address.pin(runs=pair)  # The picker then says which of them is gone.
    warnings = st.container()
    with st.expander("Runs under review", type="compact"):
        chosen = address.choices(
            "Runs",
            "runs",
            list(by_id),
            pair or [all_runs[0].id],
            show=lambda run_id: pickers.blind_label(by_id[run_id]),
            warn_in=warnings,
            help="One run is marked pass or fail. Among three or more, pairs are drawn for you.",
        )
    runs = [by_id[run_id] for run_id in chosen]
    if len(runs) == 2:
        st.session_state["pair"] = tuple(chosen)
    if not runs:
        st.info("Choose at least one run under “Runs under review”.")
        st.stop()
    if without_text := [run.id for run in runs if not run.has_text]:
        st.info(
            f"The file of run {without_text[0]} has scores and no answers, so there is nothing to "
            "read."
        )
        st.stop()
    if live := [run.id for run in runs if run.live]:
        st.warning(
            f"Run {live[0]} is still answering. Your votes are kept, but reload this page once it "
            "has ended, because the new answers may need votes before the result is certain."
        )
    return runs


def choose_kind(runs: Sequence[Run]) -> ReviewKind:
    """Draw the choice among the tasks that suit these runs, if there are several."""
    linked = st.query_params.get("task")
    names = [name for name, kind in _KINDS.items() if kind in review_kinds(runs)]
    # The queue stays open after its last answer, so that a mark can still be taken back.
    if linked != UNDECIDED and not any(run.undecided for run in workspace().analysis.current(runs)):
        names.remove(UNDECIDED)
    if linked in _KINDS and linked not in names:
        address.update(task=None)
    if len(names) == 1:
        return _KINDS[names[0]]
    chosen = address.choice(
        "Task",
        "task",
        names,
        names[0],
        show=lambda name: "Decide what no rule can tell" if name == UNDECIDED else name,
        widget=st.segmented_control,
        required=True,
        label_visibility="collapsed",
    )
    return _KINDS[chosen]
