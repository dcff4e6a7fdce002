"""The filters above the list of runs, which are kept in the address."""

from collections.abc import Sequence

import streamlit as st

from evalcore.records.errors import EvalcoreError
from evalcore.records.periods import parse_period
from evalcore.records.run_filter import filter_runs, model_names
from evalcore.records.run_names import dataset_labels
from evalcore.records.runs import Run
from evalcore.reports.sentences.run_lists import filtered_text
from pages.common import address, show

PARAMETERS = ("find", "dataset", "model", "since", "until")
_DATE_HELP = (
    "Type a date such as 2026-03-31 or 31 March, or today, yesterday, or 7d for seven days ago. The "
    "day itself is included."
)


def show_filters(runs: Sequence[Run], search: str) -> list[Run]:
    """Draw the filters, and return the runs that pass them. A date that is not valid leaves none."""
    columns = st.columns(4)
    messages = st.container()
    # A dataset with runs on several versions is offered whole, and also version by version.
    names = {*(run.dataset.name for run in runs), *dataset_labels(runs).values()}
    datasets = sorted(names, key=str.casefold)
    with columns[0]:
        dataset = address.choice(
            "Dataset", "dataset", datasets, None, placeholder="All datasets", warn_in=messages
        )
    with columns[1]:
        model = address.choice(
            "Model", "model", model_names(runs), None, placeholder="All models", warn_in=messages
        )
    with columns[2]:
        since = address.text("From", "since", placeholder="2026-03-01, or 7d", help=_DATE_HELP)
    with columns[3]:
        until = address.text("To", "until", placeholder="Today", help=_DATE_HELP)
    with messages:
        try:
            period = parse_period(since, until)
        except EvalcoreError as error:
            show.warn([str(error)])
            return []
        shown = filter_runs(runs, period=period, dataset=dataset, model=model, search=search)
        if address.current(*PARAMETERS):
            with st.container(horizontal=True, vertical_alignment="center"):
                show.verbatim_note(filtered_text(len(shown), len(runs), period))
                st.button("Clear the filters", type="tertiary", on_click=_clear)
    return shown


def _clear() -> None:
    address.update(**dict.fromkeys(PARAMETERS))
