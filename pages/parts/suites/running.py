"""The button that runs a suite. If that may cost money, it shows the estimate and asks first."""

from collections.abc import Mapping, Sequence
from typing import NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalcore.records.estimates import CostEstimate
from evalcore.records.hints import Hint
from evalcore.records.jobs import LIVE
from evalcore.records.suites import Suite, SuiteRound
from evalcore.records.text import count
from evalcore.reports.figures import dollars
from evalcore.reports.sentences.costs import estimate_text
from evalcore.reports.tables import TextTable
from pages.common import address, hints, show
from pages.common.shell import explained, workspace
from pages.common.starting import start_once

_ASKED = "suite to run on arrival"
_NOTES = "notes on the suite that was started"
_IN_THE_FORM = (
    Hint.MODEL,
    Hint.OUTPUT,
    Hint.SCORER,
    Hint.JUDGE,
    Hint.DECIMAL_MARK,
    Hint.BUDGET_USD,
    Hint.BUDGET_TOKENS,
    Hint.BUDGET_CALLS,
)


def ask_on_arrival(title: str) -> None:
    """Have the page act as if this suite's button were pressed, when it next draws that."""
    st.session_state[_ASKED] = title


def run_button(suite: Suite, rounds: Sequence[SuiteRound], messages: DeltaGenerator) -> None:
    """Draw the button, and start the suite if it is pressed. Errors are shown in `messages`."""
    is_running = any(each.status in LIVE for each in rounds)
    is_pressed = st.button(
        "Run the suite", type="primary", icon=":material/play_arrow:", disabled=is_running
    )
    if is_pressed:
        ask_on_arrival(suite.title)
    # The request outlasts a drawing that a second click cuts short.
    if st.session_state.get(_ASKED) != suite.title or is_running:
        st.session_state.pop(_ASKED, None)
        return
    hints.offer(labelled=dict.fromkeys(_IN_THE_FORM, "Edit"))
    with messages, explained():
        _start_or_ask(suite)
    st.session_state.pop(_ASKED, None)


def _start_or_ask(suite: Suite) -> None:
    suites = workspace().suites
    with st.spinner("Checking the datasets and the models…"):
        plan = suites.plan(suite, local_files=False)
        total, by_dataset = suites.estimates(plan)
    calls_endpoint = any(model.endpoint for model in plan.called_models)
    if calls_endpoint or (total.calls and total.max_cost_usd != 0):
        _ask(suite, total, by_dataset, plan.notes)
    else:
        _start(suite, plan.notes)


@st.dialog("Run the suite?", width="medium")
def _ask(
    suite: Suite,
    total: CostEstimate,
    by_dataset: Mapping[str, CostEstimate],
    notes: Sequence[str],
) -> None:
    show.say(estimate_text(total, "suite"))
    rows = [
        [name, f"{each.calls:,}", dollars(each.cost_usd), dollars(each.max_cost_usd)]
        for name, each in by_dataset.items()
    ]
    table = TextTable("The cost of each dataset", ["Dataset", "Calls", "About", "At most"], rows)
    with st.expander(table.title, type="compact"):
        show.table(table, titled=False)
    show.warn(notes)
    with st.container(horizontal=True):
        is_confirmed = st.button("Start", type="primary", disabled=not total.can_start)
        if st.button("Not now"):
            st.rerun()
    if is_confirmed:
        with explained():
            _start(suite)


def show_notes(suite_round: SuiteRound) -> None:
    """Show what was found on checking a suite, if this visitor started it without being asked."""
    job_id, notes = st.session_state.get(_NOTES, (None, ()))
    if notes and job_id == suite_round.job_id:
        with st.expander(f"{count(len(notes), 'note')} on this round", type="compact"):
            for note in notes:
                show.note(note)


def _start(suite: Suite, unseen_notes: Sequence[str] = ()) -> NoReturn:
    with st.spinner("Starting…"):
        (job,) = start_once(suite, lambda: [workspace().suites.start(suite)])
    st.session_state[_NOTES] = (job.id, unseen_notes)
    st.session_state.pop(_ASKED, None)
    address.update(round=None)
    st.rerun()
