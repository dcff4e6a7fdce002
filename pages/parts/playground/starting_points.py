"""Where variants come from: the run form, a run, a saved model, or an earlier trial."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from evalcore.records.datasets import Dataset
from evalcore.records.models import Model, Settings
from evalcore.records.playground import Variant
from evalcore.records.runs import Run
from evalcore.records.text import count, markdown_text
from evalcore.reports.sentences.playground import wording_text
from evalcore.reports.tables import when
from evalcore.workspace.playground import PastTrial
from pages.common import address, show
from pages.common.shell import explained, workspace
from pages.parts.playground import draft as stored_draft
from pages.parts.playground.case_choice import CASE_PARAMETERS
from pages.parts.playground.draft import Column, Draft
from pages.parts.runs.kept_form import KEY

_EARLIER_WORDINGS = 15


def open_draft(dataset: Dataset, history: Sequence[PastTrial]) -> Draft:
    """Return the visitor's draft. A new one starts from what the address names, or from the form."""
    draft = stored_draft.find(dataset)
    if draft is None:
        draft = Draft(columns=_columns_on_other_version(dataset))
        for trial in history:
            if trial.job.id == st.query_params.get("trial"):
                _load_trial(draft, trial)
    for run in workspace().runs.all() if "from" in st.query_params else ():
        if run.id == st.query_params["from"] and run.dataset.id == dataset.id:
            _bring_in_run(draft, run)
    if not any(column.variant or not column.is_blank for column in draft.columns):
        in_form = _columns_of_form()
        if not draft.columns or in_form[0].variant:
            draft.columns = []
            for column in in_form:
                draft.add(column)
    stored_draft.keep(dataset, draft)
    return draft


def column_of_saved(reference: str) -> Column | None:
    """Make a column from a saved model, or return None if it names none, or an endpoint."""
    saved = workspace().models.find(reference)
    if saved is None or saved.endpoint:
        return None
    return Column({"name": reference[:100], "model": saved.model, **saved.chosen()})


def _columns_of_form() -> list[Column]:
    """Make a column for each model on the run form, or one with the workspace's default model."""
    settings = {name: st.session_state.get(f"{name} {KEY}") for name in Settings.model_fields}
    columns = []
    for reference in st.session_state.get(f"{KEY} models") or [workspace().settings.model]:
        if reference and workspace().models.is_endpoint(reference):
            reference = None
        fields = {"model": reference}
        with explained():
            if reference and (saved := column_of_saved(reference)):
                fields = saved.fields
        columns.append(Column(settings | fields))
    return columns


def _columns_on_other_version(dataset: Dataset) -> list[Column]:
    """Copy the wordings that the visitor has on another version of the dataset."""
    for version in workspace().datasets.all():
        if version.name == dataset.name and (draft := stored_draft.find(version)):
            return [Column(dict(column.fields)) for column in draft.columns]
    return []


def _bring_in_run(draft: Draft, run: Run) -> None:
    """Start from a run's scoring and wording. Coming back to the same link changes nothing."""
    if run.id in draft.started_from:
        return
    draft.started_from.add(run.id)
    scoring = run.spec.scoring
    if scoring.has_own_grader:
        # A report's judge is a record, and must not decide where answers are sent.
        draft.scoring = scoring.replace(judge=None) if run.imported else scoring
        st.session_state[f"pass at a mean score of {KEY}"] = scoring.threshold
    variant = workspace().playground.variant_of(run)
    if variant is None:
        return
    _take_address(run.spec.model, run.spec.scoring.judge)
    draft.columns = [each for each in draft.columns if each.variant or not each.is_blank]
    if variant.wording in [each.variant.wording for each in draft.columns if each.variant]:
        return
    if draft.has_room:
        draft.add(Column.of(variant))
    else:
        draft.set_aside.insert(0, variant)
        show.note(
            f"To add the wording of run {run.id}, remove a variant and choose “Add a variant”."
        )


def _load_trial(draft: Draft, trial: PastTrial) -> None:
    spec = trial.spec
    for column in list(draft.columns):
        draft.remove(column)
    draft.columns = [Column.of(variant) for variant in spec.variants]
    draft.scoring, draft.job_id = spec.scoring, trial.job.id
    st.session_state[f"pass at a mean score of {KEY}"] = spec.scoring.threshold
    _take_address(*spec.models, spec.scoring.judge)
    draft.view = {"size": str(spec.cases.size)}
    if spec.cases.run_id:
        draft.view |= {"cases": "failures", "run": spec.cases.run_id}
    elif spec.cases.tag:
        draft.view |= {"cases": "tag", "tag": spec.cases.tag}


def _take_address(*models: Model | None) -> None:
    """Fill in the address of the compatible server, if one of these models was given one."""
    for model in models:
        if model and model.connection and model.address_given:
            st.session_state[f"{KEY} url"] = model.connection.base_url


def offer_last_trial(draft: Draft, history: Sequence[PastTrial]) -> None:
    """Offer a visitor who has not asked anything yet to go on where the last trial left off."""
    if draft.job_id or not history:
        return
    last = history[0]

    def load() -> None:
        _load_trial(draft, last)
        address.update(**dict.fromkeys(CASE_PARAMETERS) | draft.view, trial=last.job.id)

    with st.container(horizontal=True, vertical_alignment="center"):
        variants = count(len(last.spec.variants), "variant")
        text = f"The last trial on this dataset had {variants} ({when(last.job.created_at)})."
        st.caption(markdown_text(text), width="content")
        st.button("Continue from it", type="tertiary", icon=":material/history:", on_click=load)


def add_menu(draft: Draft, history: Sequence[PastTrial]) -> None:
    """Draw the menu that adds a variant."""
    last_model = draft.columns[-1].fields.get("model")
    columns = {"An empty one": Column({"model": last_model})}
    if draft.columns[-1].fields.get("prompt") or draft.columns[-1].fields.get("system"):
        columns["A copy of the last one"] = Column(draft.columns[-1].fields | {"name": ""})
    if st.session_state.get(f"{KEY} models"):
        for column in _columns_of_form():
            title = column.fields.get("name") or column.fields["model"]
            columns[f"From the run form: {title}"] = column
    for name in workspace().models.saved():
        if saved := column_of_saved(name):
            columns[f"Saved model: {name}"] = saved
    for number, variant in enumerate(_earlier_wordings(draft, history), 1):
        columns[f"Earlier {number}: {wording_text(variant)}"] = Column.of(variant)
    st.menu_button(
        "Add a variant",
        list(columns),
        format_func=markdown_text,
        icon=":material/add:",
        key="add a variant",
        disabled=not draft.has_room,
        on_click=partial(_add_chosen, draft, columns),
    )


def _add_chosen(draft: Draft, columns: dict[str, Column]) -> None:
    if column := columns.get(st.session_state["add a variant"]):
        draft.add(Column(dict(column.fields)))


def _earlier_wordings(draft: Draft, history: Sequence[PastTrial]) -> list[Variant]:
    """The latest wordings that were tried or set aside, and are in no column now."""
    seen = {column.variant.wording for column in draft.columns if column.variant}
    earlier = []
    for variant in [*draft.set_aside, *(each for trial in history for each in trial.spec.variants)]:
        if variant.wording not in seen:
            seen.add(variant.wording)
            earlier.append(variant)
    return earlier[:_EARLIER_WORDINGS]
