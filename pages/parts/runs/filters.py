"""The filters above the list of runs, which are kept in the address."""

from collections.abc import Sequence

import streamlit as st

from evalcore.records.errors import EvalcoreError
from evalcore.records.periods import Period, parse_period
from evalcore.records.run_filter import filter_runs, model_names
from evalcore.records.run_names import dataset_labels
from evalcore.records.runs import Run
from evalcore.reports.sentences.run_lists import filtered_text
from pages.common import address, show

PARAMETERS = ("find", "dataset", "model", "since", "until")
_DATE_HELP = (
    "Type a date such as 2026-03-31 or 31 March, or yesterday, this week, last month, or 7d for seven "
    "days ago. All of it is included, and a week is Monday to Sunday. For last week alone, type it "
    "in both fields."
)


def show_filters(runs: Sequence[Run], search: str) -> list[Run]:
    """Draw the filters, and return the runs that pass them. A date that is not valid leaves none."""
    columns = st.columns([4, 4, 3, 3, 5.4])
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
        since = address.text("From", "since", placeholder="Last week", help=_DATE_HELP)
    with columns[3]:
        until = address.text("To", "until", placeholder="Today", help=_DATE_HELP)
    period, problem = Period(), None
    try:
        period = parse_period(since, until)
    except EvalcoreError as error:
        problem = str(error)
    with columns[4]:
        _offer_calendar(period)
    with messages:
        if problem:
            show.warn([problem])
            return []
        shown = filter_runs(runs, period=period, dataset=dataset, model=model, search=search)
        if address.current(*PARAMETERS):
            with st.container(horizontal=True, vertical_alignment="center"):
                show.verbatim_note(filtered_text(len(shown), len(runs), period))
                st.button("Clear the filters", type="tertiary", on_click=_clear)
    return shown


def _offer_calendar(period: Period) -> None:
    """Draw a calendar that shows the period's days, and fills in From and To when others are picked."""
    days = (period.first.date(), period.last.date()) if period.first and period.last else None
    key = f"calendar of runs {days}"

    def on_change() -> None:
        picked = st.session_state[key]
        if len(picked) == 2:
            address.update(since=str(picked[0]), until=str(picked[1]))
        elif not picked:
            address.update(since=None, until=None)

    st.date_input("Or pick the days", days or [], format="YYYY-MM-DD", key=key, on_change=on_change)


def _clear() -> None:
    address.update(**dict.fromkeys(PARAMETERS))
