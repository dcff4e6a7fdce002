"""The choice of the cases to try: a random sample, a run's failures, or a tag."""

import streamlit as st

from evalcore.records.datasets import Dataset
from evalcore.records.playground import DEFAULT_CASES, MAX_CASES, MIN_CASES, TrialCases
from evalcore.records.text import quoted
from evalcore.reports.sentences.playground import shortfall_text
from pages.common import address, show
from pages.common.shell import workspace
from pages.parts.playground.draft import Draft

CASE_PARAMETERS = ("cases", "size", "run", "tag")
_SOURCES = {"sample": "A random sample", "failures": "A run's failures", "tag": "A tag"}
_SIZES = [str(size) for size in range(MIN_CASES, MAX_CASES + 1)]


def choose_cases(dataset: Dataset, draft: Draft) -> TrialCases | None:
    """Draw the choice, and return the cases. If there are none, say why and return None."""
    if not address.was_drawn("cases") and not address.current(*CASE_PARAMETERS):
        address.pin(**draft.view)
    cases = None
    with st.container(horizontal=True):
        source = address.choice(
            "Cases", "cases", list(_SOURCES), "sample", show=_SOURCES.__getitem__, width=220
        )
        size = int(address.choice("How many", "size", _SIZES, str(DEFAULT_CASES), width=110))
        if source == "sample":
            cases, subject = workspace().playground.sample(dataset, size), f"{dataset.name} has"
        elif source == "failures":
            cases, subject = _failures(dataset, size)
        else:
            cases, subject = _tagged(dataset, size)
    draft.view = address.current(*CASE_PARAMETERS)
    if cases is None:
        st.info(subject)
        return None
    if shortfall := shortfall_text(cases, subject):
        if cases.available < MIN_CASES:
            show.warn([shortfall])
        else:
            show.note(shortfall)
    return cases if cases.positions else None


def _failures(dataset: Dataset, size: int) -> tuple[TrialCases | None, str]:
    """Return the cases with the words for their source, or else None with the reason."""
    runs = {
        run.id: run
        for run in workspace().runs.all()
        if run.dataset.id == dataset.id and run.totals.failed and not run.live
    }
    if not runs:
        return None, "No run on this version of the dataset has failed a case. Choose other cases."
    address.pin(run=next(iter(runs)))
    run_id = address.choice(
        "The failures of",
        "run",
        list(runs),
        next(iter(runs)),
        show=lambda run_id: f"{runs[run_id].model} · run {run_id}",
    )
    return workspace().playground.failures(run_id, size), f"Run {run_id} failed"


def _tagged(dataset: Dataset, size: int) -> tuple[TrialCases | None, str]:
    """Return the cases with the words for their source, or else None with the reason."""
    names = workspace().playground.tag_names(dataset)
    if not names:
        return None, "No case of this dataset has a tag. Tag some in a run's table of cases."
    address.pin(tag=names[0])
    name = address.choice("Tag", "tag", names, names[0])
    return workspace().playground.tagged(dataset, name, size), f"The tag {quoted(name)} is on"
