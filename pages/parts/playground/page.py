"""The playground from top to bottom: cases, scoring, variants, answers and the full run."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalcore.records.datasets import Case, Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.playground import TrialCases, Variant, variant_letter
from evalcore.reports.sentences.playground import few_cases_text, spending_text
from evalcore.workspace.playground import PastTrial, Trial
from pages.common import address, hints, jobs, show
from pages.common.shell import done, explained, show_error, workspace
from pages.parts.playground import answers, dialogs, editors, starting_points
from pages.parts.playground.case_choice import choose_cases
from pages.parts.playground.draft import Draft
from pages.parts.playground.full_run import full_run_dialog
from pages.parts.runs import kept_form, run_form, run_settings

_IN_SETTINGS = (
    Hint.SCORER,
    Hint.NO_SCORER,
    Hint.JUDGE,
    Hint.DECIMAL_MARK,
    Hint.BUDGET_USD,
    Hint.BUDGET_TOKENS,
    Hint.JUDGE_MAX_TOKENS,
)


def show_playground(dataset: Dataset) -> None:
    """Draw the playground of a dataset."""
    if not address.was_drawn("cases"):
        dialogs.close()
    history = workspace().playground.history(dataset)
    draft = starting_points.open_draft(dataset, history)
    hints.offer(Hint.PROMPT, labelled={Hint.MODEL: "Model", Hint.BUDGET_USD: "Budget in dollars"})
    with st.container():  # With these containers, a message moves no field out from under a click.
        starting_points.offer_last_trial(draft, history)
    with st.container():
        cases = choose_cases(dataset, draft)
    options = _choose_settings(dataset, draft)
    places = editors.edit_variants(dataset, draft)
    with st.container(horizontal=True, vertical_alignment="center"):
        # It is never disabled, because a click that ends an edit comes before the edit is known.
        is_asked = st.button("Ask", type="primary", icon=":material/play_arrow:")
        starting_points.add_menu(draft, history)
        full_run_place = st.container(width="content")
        case = _choose_shown_case(dataset, cases)
    variants = _usable_variants(dataset, draft, places, case, options)
    full_run_place.button(
        "Run all cases",
        icon=":material/checklist:",
        disabled=not variants or options is None,
        on_click=partial(dialogs.open_dialog, dialogs.FULL_RUN),
    )

    progress_place, table_place = st.container(), st.container()
    live_ids = [job.id for job, _ in history if job.live]
    if variants and cases and options is not None:
        with table_place, explained():
            trial = _planned(dataset, list(variants.values()), cases, options)
            if is_asked:
                with progress_place, explained():
                    answers.ask(trial, draft)
                history = workspace().playground.history(dataset)
                live_ids = [job.id for job, _ in history if job.live]
            live_ids += _show_trial(trial, list(variants), draft, history)
    elif options is None:
        table_place.info("Choose the judge under “Scoring and budget”, or switch judging off.")
    elif cases:
        table_place.info("Give a variant a model and a prompt that can be sent, and press “Ask”.")
    with progress_place:
        jobs.follow(live_ids)
    if draft.job_id and st.query_params.get("trial") != draft.job_id:
        st.query_params["trial"] = draft.job_id
    if history:
        _show_spending(dataset)
    _draw_open_dialog(dataset, draft, variants, options)


def _choose_settings(dataset: Dataset, draft: Draft) -> dict[str, Any] | None:
    """Draw the run form's scoring and limits. Return them, or None while a judge is to be chosen."""
    models = [column.fields["model"] for column in draft.columns if column.fields.get("model")]
    if not models and not workspace().models.choices():
        models = ["compatible:NAME"]  # This asks for a server's address, whose models are listed.
    needs_choice = not dataset.columns.expected and draft.scoring is None
    section = hints.expander("Scoring and budget", _IN_SETTINGS, expanded=needs_choice)
    address_place = st.container()
    with section:
        st.caption("They apply to each click on “Ask”, and to “Run all cases”.")
        options = run_settings.choose_scoring(
            dataset, models, start=draft.scoring, address_place=address_place
        )
        options |= run_form.choose_spending([], can_stop_early=False)
        options |= run_form.choose_advanced()
    kept_form.keep()
    return None if run_settings.lacks_judge(options) else options


def _choose_shown_case(dataset: Dataset, cases: TrialCases | None) -> Case:
    """Draw the choice of the case with which the prompts are filled in."""
    listed = workspace().playground.cases(dataset, cases.positions if cases else [0])
    by_id = {case.id: case for case in listed}
    st.space("stretch")
    case_id = st.selectbox(
        "Fill in the prompts with",
        list(by_id),
        format_func=lambda case_id: f"Prompts for case {case_id}",
        label_visibility="collapsed",
        width=260,
    )
    return by_id[case_id]


def _usable_variants(
    dataset: Dataset,
    draft: Draft,
    places: Sequence[DeltaGenerator],
    case: Case,
    options: dict[str, Any] | None,
) -> dict[str, Variant]:
    """Show each variant's filled-in prompt or its fault. Return those without one, by heading."""
    usable = {}
    for index, (column, place) in enumerate(zip(draft.columns, places, strict=True)):
        letter, variant = variant_letter(index), column.variant
        with place:
            try:
                editors.show_prompt(dataset, column, case)
                if variant is None:
                    st.caption("Choose a model.")
                    continue
                heading = f"Variant {letter}"
                if variant.name:
                    heading = f"{letter} · {workspace().playground.label(variant)}"
                variant = variant.replace(name=variant.name or variant.default_name(index))
                own_options = run_settings.options_for([variant.model], options or {})
                workspace().playground.check(dataset, variant, **own_options)
            except EvalcoreError as error:
                show_error(error)
                continue
            st.button(
                "Keep this one",
                icon=":material/bookmark_add:",
                key=column.widget_key("keep button"),
                on_click=partial(dialogs.open_dialog, column.key),
            )
        usable[heading] = variant
    return usable


@st.cache_resource(ttl=300, max_entries=8, show_spinner=False)
def _cached_trial(
    _dataset: Dataset,
    _variants: list[Variant],
    _cases: TrialCases,
    _options: dict[str, Any],
    cache_key: str,
) -> Trial:
    """Plan a trial. `cache_key` stands for all that the plan depends on."""
    return workspace().playground.plan(_dataset, _variants, _cases, **_options)


def _planned(
    dataset: Dataset, variants: list[Variant], cases: TrialCases, options: dict[str, Any]
) -> Trial:
    own = workspace()
    options = run_settings.options_for([variant.model for variant in variants], options)
    stored = (own.home, own.settings, own.models.connections(), own.models.saved())
    cache_key = repr((dataset, variants, cases, options, stored, own.rubrics.all()))
    return _cached_trial(dataset, variants, cases, options, cache_key)


def _show_trial(
    trial: Trial, headings: Sequence[str], draft: Draft, history: Sequence[PastTrial]
) -> list[str]:
    """Show the estimate and the answers, and return the ids of the jobs that are adding to them."""
    table = trial.table()
    with st.container():
        answers.show_estimate(trial, table)
        show.warn(trial.notes)
        answers.show_stop(trial, table, draft, history)
    st.info(few_cases_text(trial.choice), icon=":material/science:")
    answers.show_table(trial, table, headings)
    return table.live_job_ids


def _show_spending(dataset: Dataset) -> None:
    playground = workspace().playground
    with st.container(horizontal=True, vertical_alignment="center"):
        show.note(spending_text(*playground.spent(dataset)))
        with st.popover("Erase the trials", icon=":material/delete:", type="tertiary"):
            show.say(
                "This erases every visitor's trial answers on this dataset, so that they are asked "
                "and paid for again. Use it if a model has changed behind its name. Runs stay."
            )
            if st.button("Erase for good"):
                with explained():
                    playground.clear(dataset)
                    done("The trials are erased.")


def _draw_open_dialog(
    dataset: Dataset, draft: Draft, variants: dict[str, Variant], options: dict[str, Any] | None
) -> None:
    if dialogs.is_open(dialogs.FULL_RUN) and options is not None:
        full_run_dialog(dataset, variants, options)
    for column in draft.columns:
        if dialogs.is_open(column.key) and column.variant:
            base_url = st.session_state.get(f"{kept_form.KEY} url") or None
            dialogs.keep_dialog(dataset, draft, column, column.variant, base_url)
