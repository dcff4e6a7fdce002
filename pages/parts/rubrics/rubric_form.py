"""The rubric editor. What is typed is kept as a draft until it is saved or discarded."""

import uuid
from collections.abc import Mapping
from typing import Any, NamedTuple

import streamlit as st

from evalcore.records.rubrics import Rubric
from evalcore.records.text import markdown_text
from evalcore.reports.sentences.rubrics import rubric_cautions, rubric_changes, tuning_note
from pages.common import address, show
from pages.common.replacing import save_or_ask
from pages.common.shell import done, explained, workspace
from pages.parts.rubrics import criterion_rows, guidance_fields, rubric_drafts
from pages.parts.rubrics.form_rows import FormRows
from pages.parts.rubrics.rubric_drafts import RubricDraft


class _Form(NamedTuple):
    """The start of the keys of a form's widgets, and what they held at first."""

    key: str
    initial: RubricDraft

    def rows(self, noun: str) -> FormRows:
        """The form's criteria, guidelines or examples."""
        return FormRows(f"{self.key} {noun}")


def open_draft(base: Rubric | None, draft: Rubric) -> None:
    """Put an unsaved rubric in the editor. The Rubrics page shows it when it is next drawn.

    If the visitor has unsaved edits of `base`, that page asks which of the two to keep.

    Args:
        base: The saved version that the draft changes. With None, the draft is a new rubric, and
            gets another name if its own is in use.
        draft: What the editor should hold.
    """
    rubric_drafts.propose(base, draft)


def choose_rubric(saved: Mapping[str, Rubric]) -> str:
    """Draw the choice among the saved rubrics and the visitor's new ones, and return its name."""

    def label(name: str) -> str:
        if name not in saved:
            return f"{name}, not saved yet"
        return f"{name}, version {saved[name].version}"

    if proposed := rubric_drafts.take_name_to_open():
        address.update(rubric=proposed, old=None, new=None)
    names = list(dict.fromkeys([*saved, *rubric_drafts.new_names()]))
    return address.choice(
        "Start from", "rubric", names, default="default", show=label, clears=["old", "new"]
    )


def rubric_editor(name: str, latest: Rubric | None) -> Rubric | None:
    """Draw the editor of a rubric. Return what it holds, or None if that is not a valid rubric.

    `latest` is the last saved version under that name, which a new rubric does not have.
    """
    form = _open_form(name, latest)
    original = form.initial.original
    notice_place = st.container()
    draft = RubricDraft(original, _draw_fields(form))
    rubric_drafts.keep(name, draft)
    if original and latest and original != latest:
        if not draft.is_edited:
            rubric_drafts.close(name)
            st.rerun()
        with notice_place:
            _warn_of_later_version(original, latest)
    with notice_place:
        if notes := rubric_drafts.notes_on(name):
            st.info(markdown_text(" ".join(notes)), icon=":material/edit_note:")
        _ask_about_proposal(name)

    edited = None
    with st.container():
        with explained():
            criteria = criterion_rows.with_scaled_weights(draft.fields["criteria"])
            edited = Rubric.parse(draft.fields | {"criteria": criteria}, "The rubric")
        if edited:
            show.warn(rubric_cautions(edited))
        if edited and original:
            _show_changes(original, edited)
    with st.container(horizontal=True, vertical_alignment="center"):
        label = "Save as a new version" if original else "Save the rubric"
        is_saving = st.button(label, type="primary", disabled=not edited)
        if draft.is_edited:
            if st.button("Discard the draft"):
                _discard(name, latest)
            st.caption("Not saved yet.")
    if is_saving and edited:
        _save(name, original, edited)
    return edited


def open_rubric(rubric: Rubric) -> None:
    """Have the page show a rubric that was just saved, and compare its last two versions."""
    address.update(rubric=rubric.name, old=None, new=None)


def _open_form(name: str, latest: Rubric | None) -> _Form:
    """Return this rubric's form. A new one starts from the draft, or else from the latest version."""
    if rubric_drafts.form_key(name) not in st.session_state:
        initial = rubric_drafts.get(name)
        if initial is None:
            assert latest is not None, "A rubric that is not saved is offered only as a draft."
            initial = RubricDraft.of(latest, latest)
        new_form = _Form(f"rubric {uuid.uuid4().hex}", initial)
        for criterion in initial.fields["criteria"]:
            criterion_rows.add(new_form.rows("criteria"), criterion)
        for guideline in initial.fields["guidelines"]:
            new_form.rows("guidelines").add({"text": guideline})
        for example in initial.fields["examples"]:
            new_form.rows("examples").add(example)
        st.session_state[rubric_drafts.form_key(name)] = new_form
    form: _Form = st.session_state[rubric_drafts.form_key(name)]
    return form


def _draw_fields(form: _Form) -> dict[str, Any]:
    initial = form.initial.fields
    fields = _general_fields(initial, form.key)
    fields["criteria"] = criterion_rows.draw(form.rows("criteria"))
    fields["tuned_on"] = initial["tuned_on"]
    original = form.initial.original
    saved_count = len(original.guidelines) + len(original.examples) if original else 0
    label = "Guidelines and examples for the judge"
    if saved_count:
        label += f" ({saved_count} saved)"
    with st.expander(label, expanded=form.initial.has_unsaved_guidance):
        guidelines, examples = form.rows("guidelines"), form.rows("examples")
        fields["guidelines"] = guidance_fields.draw_guidelines(guidelines)
        fields["examples"] = guidance_fields.draw_examples(examples)
        guidance_fields.add_buttons(guidelines, examples)
        if initial["tuned_on"]:
            show.note(tuning_note(len(initial["tuned_on"])))
    return fields


def _show_changes(original: Rubric, edited: Rubric) -> None:
    if changes := rubric_changes(original, edited):
        with st.expander(f"What this draft changes in version {original.version}", expanded=True):
            for change in changes:
                show.verbatim_note(change)


def _ask_about_proposal(name: str) -> None:
    proposal = rubric_drafts.waiting_proposal(name)
    if proposal is None or proposal.original is None:
        return
    with st.container(border=True):
        st.markdown(
            "**A proposed draft is waiting.** It was not opened, because this rubric had unsaved "
            "edits. To have both, save yours first. The proposal makes these changes:"
        )
        for change in rubric_changes(proposal.original, Rubric.model_validate(proposal.fields)):
            show.verbatim_note(change)
        has_edits = rubric_drafts.get(name) is not None
        choices = {
            "Replace my edits with it" if has_edits else "Open the proposal": True,
            "Drop the proposal": False,
        }
        with st.container(horizontal=True):
            for label, accept in choices.items():
                if st.button(label):
                    rubric_drafts.settle_proposal(name, accept=accept)
                    st.rerun()


def _warn_of_later_version(original: Rubric, latest: Rubric) -> None:
    show.warn(
        [
            f"Your draft started from version {original.version}, and version {latest.version} has "
            "been saved since. Discard the draft to start from that one. It has these changes:",
            *rubric_changes(original, latest),
        ]
    )


def _discard(name: str, latest: Rubric | None) -> None:
    rubric_drafts.close(name)
    if latest is None:
        address.update(rubric=None)
    done("Discarded the draft.")


def _save(name: str, original: Rubric | None, edited: Rubric) -> None:
    def save(replace: bool) -> str:
        rubrics = workspace().rubrics
        before = rubrics.all()
        if original is None:
            saved = rubrics.create(edited, replace=replace)
        else:
            saved = rubrics.revise(original, edited, replace=replace)
        if job_id := rubric_drafts.teaching_behind(name):
            workspace().tuning.note_saved(job_id, saved)
        rubric_drafts.close(name)
        open_rubric(saved)
        if before.get(saved.name) == saved:
            return f"This is the same as version {saved.version} of {saved.name}."
        return (
            f"Saved {saved.name} as version {saved.version}. Old runs keep the version they used."
        )

    if original and edited.name == original.name:
        save_or_ask(
            save, "Save mine anyway", title="A later version differs", cancel_label="Go back"
        )
    else:
        save_or_ask(save, "Save as its next version")


def _general_fields(initial: Mapping[str, Any], key: str) -> dict[str, Any]:
    with st.container(horizontal=True):
        name = st.text_input(
            "Name",
            initial["name"],
            key=f"{key} name",
            help="A new name makes a new rubric.",
            width=220,
            persist_state="session",
        )
        passing_score = st.number_input(
            "Passing score",
            min_value=0.0,
            max_value=10.0,
            value=float(initial["passing_score"]),
            step=0.5,
            format="%g",
            key=f"{key} passing",
            width=150,
            persist_state="session",
        )
        description = st.text_input(
            "Instructions for the judge (optional)",
            initial["description"],
            key=f"{key} about",
            persist_state="session",
        )
    return {"name": name, "description": description, "passing_score": passing_score}
