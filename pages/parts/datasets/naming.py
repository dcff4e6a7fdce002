"""Asking whether a dropped file is the next version of a dataset, or a dataset of its own."""

import streamlit as st

from evalcore.datasets import Draft
from evalcore.records.text import markdown_text, quoted
from evalcore.suites.new_files import FileMatch
from pages.common import show
from pages.common.shell import workspace
from pages.parts.datasets.reading import remembered


def suite_match(draft: Draft, suite: str | None) -> FileMatch | None:
    """Find the dataset of a suite, or of any suite, of which a draft seems to be the next version."""
    new = draft.dataset
    stored = [dataset.ref for dataset in workspace().datasets.all()]
    return remembered(
        f"dropped match {new.name}",
        (new.fingerprint, suite, stored, workspace().suites.all()),
        lambda: workspace().suites.match_file(draft, suite),
    )


def settle_name(draft: Draft, suite: str | None, file: str = "this file") -> Draft | None:
    """Return a draft under the name that it is to be saved as, asking if there is a choice.

    Args:
        draft: The dataset, under the name that its file suggests.
        suite: The title of the suite on whose page it was dropped. It can then become any of that
            suite's datasets, and the result is None until it is known which.
        file: What the question calls the file.
    """
    match = suite_match(draft, suite)
    if suite:
        return _choose_dataset(draft, match, suite, file)
    if match:
        return _ask(draft, match.dataset.name, match.description, match.is_advised, file)
    datasets, new = workspace().datasets, draft.dataset
    stored_ids = [dataset.id for dataset in datasets.all() if dataset.name == new.name]
    overlap = remembered(
        f"dropped overlap {new.name}",
        (new.fingerprint, stored_ids),
        lambda: datasets.overlap(draft),
    )
    if overlap is None:
        return draft
    is_advised = overlap.is_revision and not overlap.restores
    return _ask(draft, new.name, overlap.description, is_advised, file)


def _ask(draft: Draft, name: str, description: str, is_advised: bool, file: str) -> Draft:
    """Offer the next version of the dataset with this name, and a separate dataset."""
    datasets, new = workspace().datasets, draft.dataset
    latest = datasets.get(name)
    if latest.fingerprint == new.fingerprint:
        show.note(description)
        return draft.named(name)
    is_taken = any(each.name == new.name for each in datasets.all())
    is_free = not is_taken or datasets.get(new.name).fingerprint == new.fingerprint
    own_name = new.name if is_free else datasets.free_name(draft)
    next_version = markdown_text(f"As version {latest.version + 1} of {quoted(name)}")
    separate = markdown_text(f"As a separate dataset, {quoted(own_name)}")
    with st.container(border=True):
        show.say(description)
        choice = st.radio(
            markdown_text(f"How should {file} be saved?"),
            [next_version, separate],
            index=0 if is_advised else 1,
            key=f"taken {new.name} {new.fingerprint}",
            horizontal=True,
        )
    return draft.named(name if choice == next_version else own_name)


def _choose_dataset(draft: Draft, match: FileMatch | None, suite: str, file: str) -> Draft | None:
    names = [dataset.name for dataset in workspace().suites.datasets_of(suite)]
    choice_place, reason_place = st.columns([2, 3], vertical_alignment="bottom")
    name = choice_place.selectbox(
        markdown_text(f"Save {file} as the next version of"),
        names,
        index=names.index(match.dataset.name) if match and match.is_advised else None,
        placeholder="Choose a dataset",
        key=f"version of {suite} {draft.dataset.name} {draft.dataset.fingerprint}",
    )
    with reason_place:
        show.note(
            match.description
            if match
            else "The file has neither the questions nor the name of a dataset in this suite."
        )
    return draft.named(name) if name else None
