"""The fields of a suite: its title, its datasets with their scoring, its models and its limits."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from evalcore.records.calls import DEFAULT_BUDGET_CALLS, DEFAULT_BUDGET_USD
from evalcore.records.hints import Hint
from evalcore.records.suites import MAX_TITLE_CHARS, Suite
from evalcore.records.text import markdown_text
from pages.common import hints, limits, pickers
from pages.common.navigation import link
from pages.common.shell import workspace
from pages.parts.suites import dataset_scoring, entries
from pages.parts.suites.draft import SuiteDraft
from pages.parts.suites.entries import StoredDatasets

MARGIN_LABEL = "Margin in points"
MARGIN_HELP = (
    "A model is good enough if it is not worse overall than the best by more than this many "
    "points out of 100."
)
_OUTPUTS_LABEL = "Answers that the files already hold"
_SCORING_LABEL = "Change the scoring"


def show_fields(draft: SuiteDraft) -> None:
    """Draw the fields. Each change goes into the draft at once."""
    if not draft.is_saved:
        draft.field(
            st.text_input,
            "Title",
            draft.suite.title,
            lambda title: draft.change(title=title),
            max_chars=MAX_TITLE_CHARS,
            width=400,
        )
    stored = StoredDatasets()
    st.subheader("On which datasets", anchor=False)
    _choose_datasets(draft, stored)
    st.subheader("Who answers", anchor=False)
    _choose_models(draft, stored)
    _choose_outputs(draft, stored)
    st.subheader("Limits", anchor=False)
    _choose_limits(draft)


def what_is_missing(suite: Suite) -> str:
    """Say what must still be filled in before the suite can be saved, if anything must."""
    if not suite.title.strip():
        return "Give the suite a title."
    if not suite.datasets:
        return "Choose at least one dataset."
    return ""


def _choose_datasets(draft: SuiteDraft, stored: StoredDatasets) -> None:
    labels = list(entries.datasets_by_label(draft.suite))
    draft.field(
        st.multiselect,
        "Datasets",
        labels,
        partial(_set_datasets, draft, stored),
        options=sorted({*labels, *stored.latest}, key=str.casefold),
        placeholder="Pick the datasets",
        help="Each time, the suite takes the latest version of each.",
    )
    if not stored.latest:
        link("datasets", "Add a dataset")
    scoring_hints = (Hint.SCORER, Hint.JUDGE, Hint.DECIMAL_MARK)
    hints.offer(labelled=dict.fromkeys(scoring_hints, _SCORING_LABEL))
    with st.container(border=bool(labels), gap=None):
        for position, label in enumerate(labels):
            _show_dataset(draft, stored, position, label)


def _set_datasets(draft: SuiteDraft, stored: StoredDatasets, labels: Sequence[str]) -> None:
    """Keep the entries that are still chosen, and add the others with their proposed scoring."""
    suite = draft.suite
    known = entries.datasets_by_label(suite)
    in_use = stored.all_outputs(suite)
    names_answers = bool(suite.models) or any(entry.outputs for entry in suite.datasets)
    datasets = []
    for label in labels:
        entry = known.get(label)
        if entry is None:
            dataset = stored.latest[label]
            entry = dataset_scoring.proposed(dataset)
            if names_answers:
                outputs = tuple(name for name in dataset.outputs if name in in_use)
                entry = entries.changed(suite, entry, {"outputs": outputs})
        datasets.append(entry)
    draft.change(datasets=tuple(datasets))


def _show_dataset(draft: SuiteDraft, stored: StoredDatasets, position: int, label: str) -> None:
    def apply(changes: Mapping[str, Any]) -> None:
        datasets = list(draft.suite.datasets)
        datasets[position] = entries.changed(draft.suite, datasets[position], changes)
        draft.change(datasets=tuple(datasets))

    entry = draft.suite.options_for(draft.suite.datasets[position])
    dataset = stored.find(entry)
    if dataset:
        about = f":gray[{markdown_text(dataset_scoring.summary(entry, dataset))}]"
    else:
        about = ":orange[Not in this workspace. Add it on the Datasets page, and pick it above.]"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{markdown_text(label)}** &nbsp; {about}", width="stretch")
        if dataset and st.button(
            _SCORING_LABEL, key=f"scoring of {label}", type="tertiary", icon=":material/tune:"
        ):
            dataset_scoring.ask(entry, dataset, apply)


def _choose_models(draft: SuiteDraft, stored: StoredDatasets) -> None:
    suite = draft.suite
    chosen = entries.models_by_label(suite)
    known = entries.models_by_label(draft.original) | chosen
    offered = pickers.model_choices(workspace().settings.model, to_answer=True)
    hints.offer(Hint.MODEL)
    draft.field(
        st.multiselect,
        "Models",
        list(chosen),
        lambda labels: _set_models(draft, stored, [known.get(label, label) for label in labels]),
        options=list(dict.fromkeys([*offered, *known])),
        accept_new_options=True,
        select_all=False,
        placeholder="Pick saved models, endpoints or providers' models, or type PROVIDER:NAME",
        help=pickers.MODEL_HELP,
    )
    if not offered:
        link("models", "Connect a provider, a server or an endpoint to pick it here")
    called = [each.model for each in suite.model_entries if not each.base_url]
    judges = [suite.options_for(entry).judge for entry in suite.datasets]
    names = [name for name in (*called, *judges) if isinstance(name, str)]
    if suite.base_url or pickers.needs_address(names):
        hints.offer(labelled={Hint.BASE_URL: pickers.ADDRESS_LABEL})
        draft.field(
            st.text_input,
            pickers.ADDRESS_LABEL,
            suite.base_url or "",
            lambda url: draft.change(base_url=url.strip() or None),
            placeholder="http://localhost:8000/v1",
        )


def _set_models(draft: SuiteDraft, stored: StoredDatasets, models: Sequence[Any]) -> None:
    if not draft.suite.models and stored.all_outputs(draft.original):
        # Beside a model, only the recorded answers that are named stay in the table.
        _set_outputs(draft, stored, stored.all_outputs(draft.suite))
    draft.change(models=tuple(models))


def _choose_outputs(draft: SuiteDraft, stored: StoredDatasets) -> None:
    used = stored.all_outputs(draft.suite)
    datasets = [dataset for entry in draft.suite.datasets if (dataset := stored.find(entry))]
    recorded = {*used, *(name for dataset in datasets for name in dataset.outputs)}
    if not recorded:
        return
    hints.offer(labelled={Hint.OUTPUT: _OUTPUTS_LABEL})
    draft.field(
        st.multiselect,
        _OUTPUTS_LABEL,
        used,
        partial(_set_outputs, draft, stored),
        options=sorted(recorded),
        placeholder="None",
        help="They are scored as they are, and no model is asked. Answers under one name in "
        "several files count as one model's. While no model is chosen, a dataset that has none of "
        "these gives all its answers.",
    )


def _set_outputs(draft: SuiteDraft, stored: StoredDatasets, chosen: Sequence[str]) -> None:
    datasets = []
    for entry in draft.suite.datasets:
        if dataset := stored.find(entry):
            outputs = tuple(name for name in dataset.outputs if name in chosen)
            entry = entries.changed(draft.suite, entry, {"outputs": outputs})
        datasets.append(entry)
    draft.change(datasets=tuple(datasets))


def _choose_limits(draft: SuiteDraft) -> None:
    suite = draft.suite
    token_label = limits.TOKEN_LIMITS[Hint.BUDGET_TOKENS]
    hints.offer(labelled={Hint.BUDGET_USD: "Budget in dollars", Hint.BUDGET_TOKENS: token_label})
    number = partial(st.number_input, value=None, width=215)
    with st.container(horizontal=True):
        draft.field(
            number,
            "Budget in dollars",
            suite.budget_usd,
            lambda budget: draft.change(budget_usd=budget),
            min_value=0.0,
            placeholder=f"{DEFAULT_BUDGET_USD:g}",
            help="For all the models and judges together, each time that the suite is run.",
        )
        draft.field(
            number,
            token_label,
            suite.budget_tokens,
            lambda budget: draft.change(budget_tokens=budget),
            min_value=0,
            placeholder="Only for unknown prices",
        )
        if suite.budget_calls is not None or workspace().endpoints.all():
            hints.offer(labelled={Hint.BUDGET_CALLS: limits.CALL_LIMIT})
            draft.field(
                number,
                limits.CALL_LIMIT,
                suite.budget_calls,
                lambda budget: draft.change(budget_calls=budget),
                min_value=0,
                placeholder=f"{DEFAULT_BUDGET_CALLS:,}",
                help=limits.CALL_LIMIT_HELP,
            )
        draft.field(
            partial(st.number_input, width=215),
            MARGIN_LABEL,
            round(suite.margin * 100, 6),
            lambda points: draft.change(margin=round(points / 100, 8)),
            min_value=0.0,
            max_value=100.0,
            step=1.0,
            format="%g",
            help=MARGIN_HELP,
        )
