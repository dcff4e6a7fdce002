"""The sections of the New run page, apart from its scoring. Each returns options of a run."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from evalcore.records.calls import DEFAULT_CONCURRENCY, DEFAULT_TIMEOUT
from evalcore.records.datasets import Dataset
from evalcore.records.estimates import CostEstimate, FirstPrompt
from evalcore.records.hints import Hint
from evalcore.records.models import Settings
from evalcore.records.options import RunOptions
from evalcore.records.questions import template_names
from evalcore.records.sampling import RandomSample
from evalcore.records.text import listing, markdown_text
from evalcore.reports.sentences.costs import estimate_text
from evalcore.reports.sentences.prompts import first_prompt_title, titled_turns
from evalcore.reports.sentences.samples import sample_text
from pages.common import address, hints, limits, pickers, show
from pages.common.shell import workspace
from pages.parts.models import model_form
from pages.parts.runs import scoring_form, server_models
from pages.parts.runs.kept_form import KEY
from pages.parts.runs.start import start_runs

_MAX_PROMPT_CHARS = 200_000
_LAST_DATASET = "dataset last chosen for a run"
_LINKED_MODELS = "models that a link chose for a run"
_NEWEST_AT_FIRST = "newest dataset when the run form was opened"


def choose_dataset() -> Dataset:
    """Draw the choice of a dataset, which stays as it was when the visitor last saw this form."""
    datasets = workspace().datasets.all()
    refs = [each.ref for each in datasets]
    if refs:
        last = st.session_state.get(_LAST_DATASET)
        default = last if last in refs else refs[0]
        address.pin(dataset=default)
    place = st.container()
    if not refs:  # The page ends at the choice of a dataset, before it would offer this.
        server_models.offer_own_service()
    with place:
        dataset = pickers.dataset(clears=("cases", "run", "tag", "from", "trial"))
    st.session_state[_LAST_DATASET] = dataset.ref
    newest = datasets[0]
    is_added_since = newest.id != st.session_state.setdefault(_NEWEST_AT_FIRST, newest.id)
    latest_version = next(each for each in datasets if each.name == dataset.name)
    if latest_version.id != dataset.id:
        _offer_dataset(f"{dataset.name} has a later version.", latest_version)
    elif is_added_since and newest.id != dataset.id:
        _offer_dataset(f"{newest.name} has been added since this form was opened.", newest)
    return dataset


def _offer_dataset(message: str, dataset: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(markdown_text(message), width="content")
        st.button(
            markdown_text(f"Use {dataset.name}, version {dataset.version}"),
            type="tertiary",
            icon=":material/swap_horiz:",
            on_click=partial(address.update, dataset=dataset.ref),
        )


def take_linked_models() -> None:
    """Choose the models that a link names, once. The form itself keeps the choice from then on."""
    linked = address.current("model", "against")
    if linked:
        st.session_state[_LINKED_MODELS] = list(linked.values())
        address.update(model=None, against=None)


def choose_models(dataset: Dataset) -> dict[str, Any]:
    """Draw the choice of models and recorded outputs, and of the models' prompt and settings."""
    hints.offer(Hint.MODEL, Hint.OUTPUT, Hint.PROMPT)
    default_model = workspace().settings.model
    choices = server_models.choices()
    if linked := st.session_state.pop(_LINKED_MODELS, None):
        st.session_state[f"{KEY} models"] = linked
        choices = list(dict.fromkeys([*choices, *linked]))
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
            key=f"{KEY} models",
            persist_state="session",
        )
        if dataset.outputs:
            # The key changes with the default, so that choosing a model empties this field.
            outputs = st.multiselect(
                "Recorded outputs",
                dataset.outputs,
                default=[] if models else dataset.outputs,
                placeholder="None",
                key=f"{KEY} recorded {dataset.id} {not models}",
                persist_state="session",
            )
    server_models.offer_to_list(choices, models)
    options: dict[str, Any] = {"models": models, "outputs": outputs}
    if models:
        endpoints = [name for name in models if workspace().models.is_endpoint(name)]
        with hints.expander("Prompt and settings", [Hint.PROMPT]):
            st.caption("They apply to every model above. A saved model keeps those that it has.")
            columns = markdown_text(listing(template_names(dataset), limit=40))
            options |= model_form.prompts(KEY, Settings(), columns)
            if endpoints:
                st.caption("Your own service takes settings such as temperature from its request.")
            if endpoints != models:
                options |= model_form.sampling(KEY, Settings())
    return options


def choose_sample(dataset: Dataset) -> dict[str, Any]:
    """Draw the choice of how many cases to run."""
    limit = st.number_input(
        "Cases to run",
        min_value=1,
        value=None,
        placeholder=f"All {dataset.size:,}",
        help="Fewer than all are a random sample, the same for every model. You can extend the "
        "run later, and pay only for the new cases.",
        width=200,
        key=f"{KEY} cases to run {dataset.id}",
        persist_state="session",
    )
    return {"limit": limit}


def choose_spending(models: Sequence[str] = (), *, can_stop_early: bool) -> dict[str, Any]:
    """Draw the budget and, for a run of two models, the choice to stop early."""
    options: dict[str, Any] = {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        options["budget_usd"] = limits.dollar_budget(KEY, width=200, persist_state="session")
        if any(map(workspace().models.is_endpoint, models)):
            options["budget_calls"] = limits.call_budget(KEY, width=200, persist_state="session")
            options["requests_per_minute"] = st.number_input(
                "Most calls a minute",
                min_value=1,
                value=None,
                placeholder="No limit of its own",
                help="For each endpoint and each provider. “Calls at once” is under Advanced.",
                width=200,
                key=f"{KEY} most calls a minute",
                persist_state="session",
            )
        if can_stop_early:
            options["stop_early"] = st.toggle(
                "Stop once the winner is certain",
                help="Saves calls when the gap is large. It is less sensitive to small gaps.",
                key=f"{KEY} stop once the winner is certain",
                persist_state="session",
            )
    return options


def choose_advanced() -> dict[str, Any]:
    """Draw the settings that most runs leave alone."""
    hints.offer(labelled=limits.TOKEN_LIMITS)
    options: dict[str, Any] = {}
    with hints.expander("Advanced", limits.TOKEN_LIMITS):
        with st.container(horizontal=True):
            options["threshold"] = scoring_form.threshold(KEY)
            options["repeats"] = st.number_input(
                "Repeats of each case",
                min_value=1,
                max_value=1000,
                key=f"{KEY} repeats of each case",
                persist_state="session",
            )
            options["concurrency"] = st.number_input(
                "Calls at once",
                min_value=1,
                max_value=2048,
                value=None,
                placeholder=f"{DEFAULT_CONCURRENCY}; 1 for Ollama",
                key=f"{KEY} calls at once",
                persist_state="session",
            )
            options["timeout"] = st.number_input(
                "Timeout in seconds",
                min_value=1,
                value=int(DEFAULT_TIMEOUT),
                key=f"{KEY} timeout in seconds",
                persist_state="session",
            )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            options |= limits.token_limits(KEY)
            options["no_cache"] = not st.toggle(
                "Reuse paid replies from the last 24 hours",
                value=True,
                key=f"{KEY} reuse replies from the last 24 hours",
                persist_state="session",
            )
    return options


@st.cache_data(ttl=20, max_entries=8, show_spinner="Checking…")
def _cached_check(
    _dataset: Dataset, _options: RunOptions, cache_key: str
) -> tuple[list[str], list[FirstPrompt], CostEstimate]:
    """Return a plan's notes, prompts and estimate. `cache_key` stands for all that they depend on."""
    plan = workspace().runs.plan(_dataset, _options)
    return plan.notes, plan.first_prompts(), workspace().runs.estimate(plan)


def _show_prompt(prompt: FirstPrompt) -> None:
    with st.expander(markdown_text(first_prompt_title(prompt)), expanded=True):
        for title, text in titled_turns(prompt.messages):
            show.card("aside", title, text, _MAX_PROMPT_CHARS)
        if prompt.tools:
            show.card("offered_tools", prompt.tools)


def offer_start(dataset: Dataset, options: RunOptions) -> None:
    """Show what the visitor should know and what the run will cost, and the button to start it."""
    connections, saved = workspace().models.connections(), workspace().models.saved()
    cache_key = f"{dataset.id} {options!r} {workspace().settings!r} {connections} {saved}"
    notes, prompts, estimate = _cached_check(dataset, options, cache_key)
    for prompt in prompts:
        _show_prompt(prompt)
    show.warn(notes)
    box = st.info if estimate.can_start else st.warning
    text = estimate_text(estimate)
    if estimate.cases < dataset.size:
        sample = RandomSample(cases=estimate.cases, of=dataset.size)
        text = f"The run takes {sample_text(sample)}. {text}"
    box(markdown_text(text), icon=":material/payments:")
    if st.button("Start the run", type="primary", icon=":material/play_arrow:"):
        with st.spinner("Starting…"):
            start_runs(workspace().runs.plan(dataset, options))
