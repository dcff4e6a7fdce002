"""The kinds of failure that a model has found in a run, and the way to ask one."""

from collections.abc import Sequence

import streamlit as st

from evalcore.analysis.explanation.reasons.records import FailureKind
from evalcore.records.runs import Run
from evalcore.records.text import percent
from evalcore.reports.colours import GREY
from pages.common import address, pickers, show, themes
from pages.common.shell import explained, workspace
from pages.parts.cases.controls import show_only
from pages.parts.why.findings import Bar

_FAILURE_COLOUR = "#d55e00"


@explained()
def show_kinds(runs: Sequence[Run]) -> None:
    """Show the confirmed kinds of failure of one of the runs, each with a way to its cases."""
    run = _choose_run(runs)
    explanation = workspace().reasons.failure_kinds(run)
    with st.container():  # With it, the form keeps its place when the result comes.
        for kind in explanation.reasons:
            _show_kind(kind, run.id if len(runs) > 1 else None)
        if explanation.notes and not explanation.reasons:
            show.say(explanation.summary[-1])
        for note in explanation.notes:
            show.note(note)
        if not explanation.notes:
            st.markdown(
                "A model reads some of the failures, and proposes what goes wrong in them. A kind is "
                "shown only if it then turns up clearly more often in other failures than in passes."
            )
    themes.show_work([run], "Find the kinds of failure", has_result=bool(explanation.notes))


def _choose_run(runs: Sequence[Run]) -> Run:
    if len(runs) == 1:
        return runs[0]
    by_id = {run.id: run for run in runs}
    chosen = address.choice(
        "Run", "of", list(by_id), runs[0].id, show=lambda run_id: pickers.run_label(by_id[run_id])
    )
    return by_id[chosen]


def _show_kind(kind: FailureKind, run_id: str | None) -> None:
    row, action = st.columns([8, 1], vertical_alignment="center")
    with row:
        bars = [
            Bar("Among failures", _FAILURE_COLOUR, kind.a, percent(kind.a)),
            Bar("Among passes", GREY, kind.b, percent(kind.b)),
        ]
        show.card("finding", kind.text, None, bars)
    action.button(
        "Cases",
        key=f"cases of {kind.key}",
        on_click=lambda: show_only(finding=kind.key, finding_of=run_id),
    )
