"""Choosing datasets, runs and models. The choice of runs is kept in the URL."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations

import streamlit as st

from evalcore.analysis.metrics import has_scores
from evalcore.records.datasets import Dataset
from evalcore.records.hints import Hint
from evalcore.records.runs import Run
from evalcore.records.text import count
from evalcore.reports.tables import when
from pages.common import address, hints
from pages.common.navigation import stop_with_link
from pages.common.shell import workspace

MODEL_HELP = (
    "Pick one, or type PROVIDER:NAME. The Models page adds providers and lists their models."
)
_RUNS_TRIED = 6
ADDRESS_LABEL = "Address of the compatible server"


def dataset(
    label: str = "Dataset", default: str | None = None, clears: Sequence[str] = ()
) -> Dataset:
    """Draw the choice of a dataset's version. At first it is the ref `default`, or the newest.

    `clears` names the parameters of the address that lose their meaning with another dataset.
    """
    datasets = {dataset.ref: dataset for dataset in workspace().datasets.all()}
    if not datasets:
        stop_with_link(
            "There is no dataset yet. A CSV with a column of questions is enough.",
            "datasets",
            "Add a dataset",
        )
    refs = list(datasets)
    first = default if default and default in datasets else refs[0]
    address.pin(dataset=first)
    chosen = address.choice(
        label,
        "dataset",
        refs,
        first,
        show=lambda ref: _dataset_label(datasets[ref]),
        clears=clears,
    )
    return datasets[chosen]


def _dataset_label(dataset: Dataset) -> str:
    return f"{dataset.name}, version {dataset.version} · {count(dataset.size, 'case')}"


def run_label(run: Run) -> str:
    """Return what a list calls a run."""
    label = f"{run.spec.model.versioned_label} · run {run.id} · {run.dataset.ref}"
    if run.spec.limit:
        label += f" · sample of {run.spec.limit:,}"
    if run.status == "incomplete" and run.totals.unscored and not run.totals.errors:
        label += f" · {run.totals.unscored:,} unscored"
    elif run.status != "completed" and not run.live:
        label += f" · {run.status}"
    if not has_scores(run):
        label += " · no scores"
    return label


def blind_label(run: Run) -> str:
    """Return a label for a run that does not give away its model."""
    return f"Run {run.id} · {run.dataset.ref} · {when(run.created_at)}"


def pair(runs: Sequence[Run]) -> tuple[Run, Run]:
    """Draw the choice of runs A and B, and end the page unless two different ones are chosen.

    At first they are those in the URL, or those chosen last, or the latest two on one dataset.
    """
    if len(runs) < 2:
        stop_with_link(
            "This needs two runs. Upload two models' answers, or open a demo.",
            "home",
            "Start on the home page",
        )
    by_id = {run.id: run for run in runs}
    defaults = default_pair(runs)
    address.pin(a=defaults[0], b=defaults[1])

    def choose(title: str, name: str, default: str) -> str:
        return address.choice(
            title,
            name,
            list(by_id),
            default,
            show=lambda run_id: run_label(by_id[run_id]),
        )

    left, right = st.columns(2)
    with left:
        a_id = choose("A (the one to beat)", "a", defaults[0])
    with right:
        b_id = choose("B (the challenger)", "b", defaults[1])
    st.session_state["pair"] = (a_id, b_id)
    if a_id == b_id:
        st.info("Choose two different runs.")
        st.stop()
    return by_id[a_id], by_id[b_id]


def default_pair(runs: Sequence[Run]) -> tuple[str, str]:
    """Return the ids of the two runs that were chosen last, or else of the latest two."""
    last: tuple[str, str] | None = st.session_state.get("pair")
    if last and set(last) <= {run.id for run in runs}:
        return last
    return _latest_pair(runs)


def _latest_pair(runs: Sequence[Run]) -> tuple[str, str]:
    """Return the ids of the latest two runs that can be compared, or else of two on one dataset."""
    a, b = comparable_pair(runs) or next(_likely_pairs(runs), (runs[1], runs[0]))
    return a.id, b.id


def comparable_pair(runs: Sequence[Run]) -> tuple[Run, Run] | None:
    """Return the latest two runs that can be compared, older first, or None if there are none."""
    candidates = chain(_likely_pairs(runs), [(runs[1], runs[0])] if len(runs) > 1 else [])
    return next((pair for pair in candidates if workspace().analysis.can_compare(*pair)), None)


def _likely_pairs(runs: Sequence[Run]) -> Iterator[tuple[Run, Run]]:
    """Yield pairs of the latest runs on each dataset, with the older run first.

    Two that both have scores, or both have none, go before a mixed pair.
    """
    for may_be_mixed in (False, True):
        groups: dict[tuple[str, bool], list[Run]] = {}
        for run in runs:
            groups.setdefault((run.dataset.name, may_be_mixed or has_scores(run)), []).append(run)
        for group in groups.values():
            for newer, older in combinations(group[:_RUNS_TRIED], 2):
                yield older, newer


def model_choices(first: str | None, *, to_answer: bool = False) -> list[str]:
    """Return the models that can be picked, starting with `first` if there is one.

    Endpoints are among them only if the model is `to_answer` cases, as they cannot judge.
    """
    choices = workspace().models.choices(endpoints=to_answer)
    if not first:
        return list(choices)
    return [first] + [name for name in choices if name != first]


def model(
    label: str, key: str, default: str | None = None, *, to_answer: bool = False
) -> str | None:
    """Draw the choice of one model, which may be left empty. `to_answer` adds the endpoints."""
    return st.selectbox(
        label,
        model_choices(default, to_answer=to_answer),
        index=0 if default else None,
        key=key,
        persist_state="session",
        accept_new_options=True,
        placeholder="Pick, or type PROVIDER:NAME",
        help=MODEL_HELP,
    )


def needs_address(models: Sequence[str | None]) -> bool:
    """Return whether one of these models is a `compatible:NAME`."""
    return any(name and name.lower().startswith("compatible:") for name in models)


def server_address(models: Sequence[str | None], key: str) -> str | None:
    """Ask for the address of `compatible:NAME`, but only when such a model is chosen."""
    if not needs_address(models):
        return None
    hints.offer(labelled={Hint.BASE_URL: ADDRESS_LABEL})
    typed = st.text_input(
        ADDRESS_LABEL, placeholder="http://localhost:8000/v1", key=key, persist_state="session"
    )
    return typed or None
