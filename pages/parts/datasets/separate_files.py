"""Keeping files that ask different questions as separate datasets, and going on to a suite."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import streamlit as st

from evalcore.datasets import Draft
from evalcore.datasets.joining import Joined
from evalcore.records.datasets import Dataset
from evalcore.records.suites import Suite
from evalcore.records.text import count, listing, markdown_text, quoted, unique
from evalcore.reports.sentences.datasets import joined_text
from evalcore.suites.new_files import lasting_name
from pages.common import show
from pages.common.navigation import go
from pages.common.shell import announce, explained, workspace
from pages.parts.datasets import naming
from pages.parts.datasets.dropped_files import DroppedFiles
from pages.parts.suites import running
from pages.parts.suites.draft import SuiteDraft

_SEPARATE = "Keep them as separate datasets"
_TOGETHER = "Make one dataset of them"


def choose(dropped: DroppedFiles, suite: str | None) -> list[Joined]:
    """Offer to keep the files apart if any two ask different questions, even if they can be joined.

    Returns:
        Each file's own dataset if they are to be kept apart, and otherwise nothing.
    """
    if len(dropped.files) < 2 or not all(questions := dropped.questions()):
        return []
    differ = [2 * len(a & b) < min(len(a), len(b)) for a, b in combinations(questions, 2)]
    alone = dropped.each_alone() if any(differ) else []
    if not alone:
        return []
    drafts = [each.draft for each in alone]
    models = [set(draft.dataset.outputs) for draft in drafts]
    # Files with one model each may be about the same cases, in other words.
    are_comparisons = len(set.intersection(*models)) > 1
    matches = [naming.suite_match(draft, suite) for draft in drafts]
    followed = {match.dataset.name for match in matches if match and match.is_advised}
    is_advised = len(followed) > 1 or (dropped.joined is None and are_comparisons)
    label = f"These {len(alone):,} files ask different questions."
    if not all(differ):
        label = f"Some of these {len(alone):,} files ask different questions."
    choice = st.radio(
        label,
        [_SEPARATE, _TOGETHER],
        index=0 if is_advised else 1,
        captions=["A suite shows them side by side, week after week.", "It gives one verdict."],
        key=f"keep apart {[file.id for file in dropped.files]}",
        horizontal=True,
    )
    return alone if choice == _SEPARATE else []


def offer(alone: Sequence[Joined], suite: str | None) -> None:
    """Say what each file holds, settle its name, and draw the buttons that store them all."""
    named = []
    for each in alone:
        file = each.files[0].name
        if not suite:
            st.markdown(f"**{markdown_text(file)}:** {markdown_text(joined_text(each))}")
        named.append(naming.settle_name(each.draft, suite, file))
    drafts = [draft for draft in named if draft]
    counts = Counter(draft.dataset.name for draft in drafts)
    if len(drafts) < len(named):
        show.say("Choose a dataset for each file, or remove the file.")
    elif twice := [name for name, files in counts.items() if files > 1]:
        show.warn([f"Two files would be saved as {listing(twice)}, and only one would be used."])
    elif title := suite or _suite_that_uses(set(counts)):
        offer_to_run(drafts, title)
    else:
        _offer_new_suite(drafts)
    show.warn(
        f"{each.files[0].name}: {warning}"
        for each in alone
        for warning in workspace().datasets.warnings(each.draft)
    )


def _suite_that_uses(names: set[str]) -> str | None:
    """Return the title of the saved suite that has the most of these datasets, if any has one."""
    suites = workspace().suites
    used = {
        title: sum(dataset.name in names for dataset in suites.datasets_of(title))
        for title in suites.all()
    }
    return max(used, key=used.__getitem__) if any(used.values()) else None


def offer_to_run(drafts: Sequence[Draft], title: str) -> None:
    """Draw the button that stores some datasets, and runs the suite that uses them."""
    used = [dataset.name for dataset in workspace().suites.datasets_of(title)]
    names = [draft.dataset.name for draft in drafts]
    if waiting := [name for name in used if name not in names]:
        show.say(f"No file here is for {listing(waiting)}.")
    if outside := [name for name in names if name not in used]:
        show.say(f"The suite will not use {listing(outside)} until you add it there.")
    label = markdown_text(f"Save and run {quoted(title)}")
    if st.button(label, type="primary", icon=":material/play_arrow:"):
        with explained():
            _save(drafts)
            running.ask_on_arrival(title)
            go("leaderboard", suite=title)


def _offer_new_suite(drafts: Sequence[Draft]) -> None:
    with st.container(horizontal=True):
        is_for_suite = st.button("Make a suite of them", type="primary", icon=":material/table:")
        is_to_save = st.button("Only save the datasets")
    if not (is_for_suite or is_to_save):
        return
    with explained():
        saved = _save(drafts)
        if is_to_save:
            go("datasets", dataset=saved[0].ref)
        title = unique("Weekly", set(workspace().suites.titles()))
        definition = {"title": title, "datasets": _entries(saved)}
        form = SuiteDraft(Suite.model_construct(title=title, datasets=()), is_saved=False)
        form.set(Suite.parse(definition, "The suite"))
        go("leaderboard", view="suites", edit="new")


def _entries(datasets: Sequence[Dataset]) -> list[str | dict[str, str]]:
    """List datasets for a suite, with headings that will still be true next week."""
    headings = [lasting_name(dataset.name) for dataset in datasets]
    return [
        {"dataset": dataset.name, "name": heading}
        if heading != dataset.name and headings.count(heading) == 1
        else dataset.name
        for dataset, heading in zip(datasets, headings, strict=True)
    ]


def _save(drafts: Sequence[Draft]) -> list[Dataset]:
    with st.spinner("Storing…"):
        # The form has asked about each name that is taken.
        saved = [workspace().datasets.save(draft, replace=True) for draft in drafts]
    st.session_state["datasets added"] = st.session_state.get("datasets added", 0) + 1
    announce(f"Saved {count(len(saved), 'dataset')}.")
    return saved
