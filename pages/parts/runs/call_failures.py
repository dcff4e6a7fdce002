"""Each run's failed tool calls, by kind."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from evalcore.analysis.call_failure_records import CallFailures
from evalcore.analysis.pairing import distinct_names
from evalcore.records.runs import Run
from evalcore.records.text import count
from evalcore.reports.sentences.call_failures import kinds_legend
from evalcore.reports.tables.call_failures import call_failures_table
from pages.common import show
from pages.common.finding_rows import finding_rows
from pages.common.shell import workspace
from pages.parts.cases.controls import show_only


def show_call_failures(runs: Sequence[Run], *, place: str) -> None:
    """Show how often each run fails in each way. `place` tells apart the tabs that show this."""
    for run, model in zip(runs, distinct_names(runs), strict=True):
        found = _cached_failures(run, run.revision)
        if found is None:
            continue
        table = call_failures_table({"Answers": found})
        if len(runs) > 1:
            table = table._replace(title=f"{table.title}: {model}")
        finding_rows(
            table,
            [each.key for each in found.kinds],
            partial(_open_cases, run.id if len(runs) > 1 else None),
            name=f"call failures of {run.id} in {place}",
        )
        show.verbatim_note(
            f"The shares are of {count(found.answers, 'graded answer')}. "
            f"{kinds_legend([each.kind for each in found.kinds])} Click a kind for its cases."
        )


@st.cache_data(max_entries=32, show_spinner=False)
def _cached_failures(_run: Run, revision: str) -> CallFailures | None:
    return workspace().analysis.call_failures(_run)


def _open_cases(run_id: str | None, key: str) -> None:
    show_only(finding=key, finding_of=run_id)
