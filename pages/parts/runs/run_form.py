"""The sections of the New run page, apart from its scoring. Each returns options of a run."""

from typing import Any

import streamlit as st

from evalcore.records.calls import DEFAULT_CONCURRENCY, DEFAULT_TIMEOUT
from evalcore.records.datasets import Dataset
from evalcore.records.estimates import CostEstimate
from evalcore.records.hints import Hint
from evalcore.records.models import Settings
from evalcore.records.options import RunOptions
from evalcore.records.text import listing, markdown_text
from evalcore.reports.sentences.costs import estimate_text
from pages.common import hints, limits, pickers, show
from pages.common.navigation import link
from pages.common.shell import workspace
from pages.parts.models import model_form
from pages.parts.runs.start import start_runs


def choose_models(dataset: Dataset) -> dict[str, Any]:
    """Draw the choice of models and recorded outputs, and of the models' prompt and settings."""
    hints.offer(Hint.MODEL, Hint.OUTPUT, Hint.PROMPT)
    default_model = workspace().settings.model
    choices = pickers.model_choices(default_model)
    outputs = []
    with st.container(horizontal=True):
        models = st.multiselect(
            "Models",
            choices,
            default=[default_model] if default_model and not dataset.outputs else [],
            accept_new_options=True,
            select_all=False,
            placeholder="Pick, or type PROVIDER:NAME",
            help=pickers.MODEL_HELP,
            key="run models",
            persist_state="session",
        )
        if dataset.outputs:
            # The key changes with the default, so that choosing a model empties this field.
            outputs = st.multiselect(
                "Recorded outputs",
                dataset.outputs,
                default=[] if models else dataset.outputs,
                placeholder="None",
                key=f"recorded {dataset.id} {not models}",
                persist_state="session",
            )
    if not choices:
        link("models", "Connect a provider or a server to pick its models")
    options: dict[str, Any] = {"models": models, "outputs": outputs}
    if models:
        with hints.expander("Prompt and settings", [Hint.PROMPT]):
            st.caption("They apply to every model above. A saved model keeps those that it has.")
            columns = markdown_text(listing(dataset.column_names))
            options |= model_form.prompts("run", Settings(), columns)
            options |= model_form.sampling("run", Settings())
    return options


def choose_spending(*, can_stop_early: bool) -> dict[str, Any]:
    """Draw the budget and, for a run of two models, the choice to stop early."""
    options: dict[str, Any] = {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        options["budget_usd"] = limits.dollar_budget("run", width=200, persist_state="session")
        if can_stop_early:
            options["stop_early"] = st.toggle(
                "Stop once the winner is certain",
                help="Saves calls when the gap is large. It is less sensitive to small gaps.",
                key="run stop once the winner is certain",
                persist_state="session",
            )
    return options


def choose_advanced() -> dict[str, Any]:
    """Draw the settings that most runs leave alone."""
    hints.offer(labelled=limits.TOKEN_LIMITS)
    options: dict[str, Any] = {}
    with hints.expander("Advanced", limits.TOKEN_LIMITS):
        with st.container(horizontal=True):
            options["threshold"] = st.number_input(
                "Pass at a mean score of",
                min_value=0.0,
                max_value=1.0,
                value=None,
                step=0.05,
                placeholder="Every scorer passes",
                key="run pass at a mean score of",
                persist_state="session",
            )
            options["repeats"] = st.number_input(
                "Repeats of each case",
                min_value=1,
                max_value=1000,
                key="run repeats of each case",
                persist_state="session",
            )
            options["concurrency"] = st.number_input(
                "Calls at once",
                min_value=1,
                max_value=2048,
                value=DEFAULT_CONCURRENCY,
                key="run calls at once",
                persist_state="session",
            )
            options["timeout"] = st.number_input(
                "Timeout in seconds",
                min_value=1,
                value=int(DEFAULT_TIMEOUT),
                key="run timeout in seconds",
                persist_state="session",
            )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            options |= limits.token_limits("run")
            options["no_cache"] = not st.toggle(
                "Reuse paid replies from the last 24 hours",
                value=True,
                key="run reuse replies from the last 24 hours",
                persist_state="session",
            )
    return options


@st.cache_data(ttl=20, max_entries=8, show_spinner="Checking…")
def _cached_check(
    _dataset: Dataset, _options: RunOptions, cache_key: str
) -> tuple[list[str], CostEstimate]:
    """Return a plan's notes and its estimate. `cache_key` stands for all that they depend on."""
    plan = workspace().runs.plan(_dataset, _options)
    return plan.notes, workspace().runs.estimate(plan)


def offer_start(dataset: Dataset, options: RunOptions) -> None:
    """Show what the visitor should know and what the run will cost, and the button to start it."""
    connections = workspace().models.connections()
    cache_key = f"{dataset.id} {options!r} {workspace().settings!r} {connections}"
    notes, estimate = _cached_check(dataset, options, cache_key)
    show.warn(notes)
    box = st.info if estimate.can_start else st.warning
    box(markdown_text(estimate_text(estimate)), icon=":material/payments:")
    if st.button("Start the run", type="primary", icon=":material/play_arrow:"):
        with st.spinner("Starting…"):
            start_runs(workspace().runs.plan(dataset, options))
