"""Choosing datasets, runs and models. The choice of runs is kept in the URL."""

from collections.abc import Callable, Sequence

import streamlit as st

from evalcore.records.datasets import Dataset
from evalcore.records.runs import Run
from evalcore.records.text import count, markdown_text
from evalcore.reports.tables import when
from pages.common.shell import empty, workspace

_ALWAYS_IN_URL = ("a", "b")
"""Their defaults change as runs are added, and a copied link must not."""


def in_url(
    label: str, name: str, options: Sequence[str], default: str, show: Callable[[str], str] = str
) -> str:
    """A choice that a link can carry. Streamlit's own binding would put its label in the URL."""
    key, asked = f"url {name}", st.query_params.get(name)
    if asked and asked not in options:
        st.warning(markdown_text(f"The link names “{asked}”, which is not here. Showing another."))
    st.session_state[key] = asked if asked and asked in options else default
    if st.session_state[key] != asked and (asked or name in _ALWAYS_IN_URL):
        st.query_params[name] = st.session_state[key]
    chosen: str = st.selectbox(
        label,
        options,
        key=key,
        format_func=show,
        on_change=lambda: st.query_params.update({name: st.session_state[key]}),
    )
    return chosen


def dataset(label: str = "Dataset") -> Dataset:
    """A dataset version; the newest by default."""
    known = {found.ref: found for found in workspace().datasets.all()}
    if not known:
        empty(
            "There is no dataset yet. A CSV with a column of questions is enough.",
            "datasets",
            "Add a dataset",
        )

    def show(ref: str) -> str:
        return f"{known[ref].name}, version {known[ref].version} · {count(known[ref].size, 'case')}"

    return known[in_url(label, "dataset", list(known), next(iter(known)), show)]


def run_label(run: Run) -> str:
    """A run in a list."""
    unfinished = f" · {run.status}" * (run.status != "completed" and not run.live)
    return f"{run.model} · run {run.id} · {run.dataset.ref}{unfinished}"


def blind_label(run: Run) -> str:
    """A run without its model's name."""
    return f"Run {run.id} · {run.dataset.ref} · {when(run.created_at)}"


def _latest_pair(runs: Sequence[Run]) -> tuple[str, str]:
    by_dataset: dict[str, list[str]] = {}
    for run in runs:
        by_dataset.setdefault(run.dataset.name, []).append(run.id)
    ids = next((ids for ids in by_dataset.values() if len(ids) > 1), [run.id for run in runs])
    return ids[1], ids[0]


def pair(runs: Sequence[Run], label: Callable[[Run], str] = run_label) -> tuple[Run, Run]:
    """Runs A and B: those in the URL, or those chosen last, or the latest two on one dataset."""
    if len(runs) < 2:
        empty(
            "This needs two runs. Upload two models' answers, or open the demo.",
            "home",
            "Start on the home page",
        )
    known = {run.id: run for run in runs}
    last = st.session_state.get("pair", ())
    defaults = last if last and known.keys() >= set(last) else _latest_pair(runs)
    ids = []
    for column, name, title, default in zip(
        st.columns(2), "ab", ("A (the one to beat)", "B (the challenger)"), defaults, strict=True
    ):
        with column:
            ids.append(
                in_url(title, name, list(known), default, lambda run_id: label(known[run_id]))
            )
    st.session_state["pair"] = tuple(ids)
    if ids[0] == ids[1]:
        st.info("Choose two different runs.")
        st.stop()
    return known[ids[0]], known[ids[1]]


MODEL_HELP = (
    "Pick one, or type PROVIDER:NAME. The Models page adds providers and lists their models."
)


def model(label: str, key: str, default: str | None = None) -> str | None:
    """One model, or none."""
    options = list(dict.fromkeys([*filter(None, [default]), *workspace().models.choices()]))
    return st.selectbox(
        label,
        options,
        index=0 if default else None,
        key=key,
        persist_state="session",
        accept_new_options=True,
        placeholder="Pick, or type PROVIDER:NAME",
        help=MODEL_HELP,
    )


def server_address(models: Sequence[str | None], key: str) -> str | None:
    """The address for `compatible:NAME`, asked for only when such a model is chosen."""
    if not any(name and name.lower().startswith("compatible:") for name in models):
        return None
    address = st.text_input(
        "Address of the compatible server",
        placeholder="http://localhost:8000/v1",
        key=key,
        persist_state="session",
    )
    return address or None
