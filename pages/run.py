"""New run: choose a dataset, models and scoring, see the cost, and start."""

from typing import Any

import streamlit as st

from evalcore.records.calls import DEFAULT_BUDGET_USD, DEFAULT_CONCURRENCY, DEFAULT_TIMEOUT
from evalcore.records.datasets import Dataset
from evalcore.records.estimates import CostEstimate
from evalcore.records.models import DEFAULT_MAX_TOKENS, Settings
from evalcore.records.options import RunOptions
from evalcore.records.text import listing, markdown_text
from evalcore.reports.sentences.costs import estimate_text
from pages.common import jobs, pickers, show
from pages.common.shell import explained, link, workspace
from pages.parts.models import model_form
from pages.parts.runs import scoring_form, start


@st.cache_data(ttl=20, max_entries=8, show_spinner="Checking…")
def checked(_dataset: Dataset, _options: RunOptions, state: str) -> tuple[list[str], CostEstimate]:
    """What the user should know, and the estimate. `state` stands for all that they depend on."""
    plan = workspace().runs.plan(_dataset, _options)
    return plan.notes, workspace().runs.estimate(plan)


st.title("New run", anchor=False)
jobs.follow(job.id for job in workspace().jobs.live())
dataset, settings = pickers.dataset(), workspace().settings
key = str(dataset.id)

st.subheader("Who answers", anchor=False)
options: dict[str, Any] = {}
choices = list(dict.fromkeys([*filter(None, [settings.model]), *workspace().models.choices()]))
with st.container(horizontal=True):
    options["models"] = st.multiselect(
        "Models",
        choices,
        [settings.model] if settings.model and not dataset.outputs else [],
        accept_new_options=True,
        select_all=False,
        placeholder="Pick, or type PROVIDER:NAME",
        help=pickers.MODEL_HELP,
        key="run models",
        persist_state="session",
    )
    if dataset.outputs:
        recorded = [] if options["models"] else dataset.outputs
        options["outputs"] = st.multiselect(
            "Recorded outputs",
            dataset.outputs,
            recorded,
            placeholder="None",
            key=f"recorded {key} {bool(recorded)}",
            persist_state="session",
        )
if not choices:
    link("models", "Connect a provider or a server to pick its models")
if options["models"]:
    with st.expander("Prompt and settings", type="compact"):
        st.caption("They apply to every model above. A saved model keeps those that it has.")
        options |= model_form.prompts(
            "run", Settings(), markdown_text(listing(dataset.column_names))
        ) | model_form.sampling("run", Settings())

st.subheader("How an answer passes", anchor=False)
graded = scoring_form.scoring_options(dataset, key)
graded["base_url"] = pickers.server_address([*options["models"], graded.get("judge")], "run url")

with st.container(horizontal=True, vertical_alignment="bottom"):
    if options["models"] or graded.get("judge"):
        options["budget_usd"] = st.number_input(
            "Budget in dollars",
            0.0,
            value=None,
            placeholder=f"{DEFAULT_BUDGET_USD:g}",
            width=200,
            key="run budget in dollars",
            persist_state="session",
        )
        if len(options["models"]) + len(options.get("outputs", ())) == 2:
            options["stop_early"] = st.toggle(
                "Stop once the winner is certain",
                help="Saves calls when the gap is large. It is less sensitive to small gaps.",
                key="run stop once the winner is certain",
                persist_state="session",
            )
with st.expander("Advanced", type="compact"):
    with st.container(horizontal=True):
        graded["threshold"] = st.number_input(
            "Pass at a mean score of",
            0.0,
            1.0,
            None,
            0.05,
            placeholder="Every scorer passes",
            key="run pass at a mean score of",
            persist_state="session",
        )
        options["repeats"] = st.number_input(
            "Repeats of each case", 1, 1000, key="run repeats of each case", persist_state="session"
        )
        options["concurrency"] = st.number_input(
            "Calls at once",
            1,
            2048,
            DEFAULT_CONCURRENCY,
            key="run calls at once",
            persist_state="session",
        )
        options["timeout"] = st.number_input(
            "Timeout in seconds",
            1,
            value=int(DEFAULT_TIMEOUT),
            key="run timeout in seconds",
            persist_state="session",
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        options["budget_tokens"] = st.number_input(
            "Budget in output tokens",
            0,
            value=None,
            placeholder="Only for unknown prices",
            key="run budget in output tokens",
            persist_state="session",
        )
        graded["judge_max_tokens"] = st.number_input(
            "Token cap for the judge",
            1,
            value=None,
            placeholder=f"{DEFAULT_MAX_TOKENS:,} if paid",
            key="run token cap for the judge",
            persist_state="session",
        )
        options["no_cache"] = not st.toggle(
            "Reuse paid replies from the last 24 hours",
            True,
            key="run reuse replies from the last 24 hours",
            persist_state="session",
        )

if not options["models"] and not options.get("outputs"):
    st.info("Choose at least one model. With two, you get a verdict.")
    st.stop()
if "judge" in graded and not graded["judge"]:
    st.info("Choose the judge, or switch judging off.")
    st.stop()
with explained():
    chosen = RunOptions.parse(options | graded, "A setting")
    notes, estimate = checked(
        dataset, chosen, f"{key} {chosen!r} {settings!r} {workspace().models.connections()}"
    )
    show.warn(notes)
    (st.info if estimate.can_start else st.warning)(
        markdown_text(estimate_text(estimate)), icon=":material/payments:"
    )
    if st.button("Start the run", type="primary", icon=":material/play_arrow:"):
        with st.spinner("Starting…"):
            start.start(workspace().runs.plan(dataset, chosen))
    scoring_form.try_out(dataset, graded, "Try the scoring on five stored answers")
