"""Finding which of a suite's datasets a new file, or a newer dataset, is meant to follow."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from evalcore.datasets import Draft, read_table
from evalcore.datasets.joining import ChosenTable, join_files
from evalcore.datasets.overlap import overlap
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.records.datasets import Dataset
from evalcore.records.doubts import DoubtError
from evalcore.records.errors import EvalcoreError
from evalcore.records.file_options import FileOptions
from evalcore.records.files import Source, load
from evalcore.records.suites import Suite
from evalcore.records.text import find_name, listing, quoted
from evalcore.store import Store
from evalcore.suites.history import loosely

_PERIOD = re.compile(r"[ _.-]+((week|wk|w)[ _-]?\d{1,2}|20\d\d-?\d\d-?\d\d)$", re.IGNORECASE)


@dataclass(frozen=True)
class FileMatch:
    """A dataset of a saved suite, of which a file seems to be the next version.

    Attributes:
        dataset: Its latest version.
        suites: The titles of the suites that use it.
        description: What the two have in common, and what speaks against it, in words.
        is_advised: Whether nothing speaks against it, such as a model that the file lacks.
    """

    dataset: Dataset
    suites: tuple[str, ...]
    description: str
    is_advised: bool


@dataclass(frozen=True)
class NewerDataset:
    """A dataset that a suite uses, and a newer one with the same questions that it does not."""

    used: Dataset
    newer: Dataset

    @property
    def description(self) -> str:
        """The same in words."""
        return (
            f"{quoted(self.newer.name)} is newer than {quoted(self.used.name)} and has its "
            "questions, but the suite does not use it."
        )


def latest_versions(store: Store) -> dict[str, Dataset]:
    """Return the latest version of each stored dataset, by its name."""
    return {dataset.name: dataset for dataset in reversed(store.datasets.all())}


def followed_datasets(store: Store, suite: Suite) -> list[Dataset]:
    """List the stored datasets of which a suite takes the latest version."""
    latest = latest_versions(store)
    names = [find_name(name, latest) for entry in suite.datasets for name in entry.datasets]
    return [latest[name] for name in dict.fromkeys(names) if name]


def with_same_columns(store: Store, suite: Suite, header: Sequence[str]) -> list[Dataset]:
    """List the suite's datasets whose files had exactly these columns."""
    return [
        dataset
        for dataset in followed_datasets(store, suite)
        if set(header) == {*dataset.columns.named_columns, *dataset.metadata}
    ]


def read_file(store: Store, inputs: InputResolver, file: Source, suite: Suite) -> Draft:
    """Read a file that is meant for a suite.

    If it raises a question or seems to lack a part, it is read like the dataset that it follows,
    provided that it has the same columns.
    """
    try:
        draft = inputs.dataset(file, FileOptions())
    except DoubtError as error:
        if as_before := _read_as_before(store, file, suite):
            return as_before
        raise EvalcoreError(
            f"{error}\nNothing was added. Import this file with your answer, under the name of the "
            "suite's dataset that it follows."
        ) from None
    if not isinstance(draft, Draft):
        raise EvalcoreError(f"{quoted(draft.name)} is a stored dataset. Give a file.")
    match = match_file(store, draft, [suite], ignore_numbers=True)
    if match and _what_is_lost(match.dataset, draft.dataset):
        return _read_as_before(store, file, suite) or draft
    return draft


def _read_as_before(store: Store, file: Source, suite: Suite) -> Draft | None:
    table = read_table(load(file))
    for dataset in with_same_columns(store, suite, table.columns):
        with suppress(EvalcoreError):
            draft = join_files([ChosenTable(table, dataset.columns)]).draft
            match = match_file(store, draft, [suite], ignore_numbers=True)
            if match and match.dataset.name == dataset.name:
                return draft
    return None


def match_file(
    store: Store, draft: Draft, suites: Sequence[Suite], *, ignore_numbers: bool
) -> FileMatch | None:
    """Find the suites' dataset that has most of a draft's questions, or else its name.

    With `ignore_numbers`, "legal week 2" has the name of "legal week 1", unless it has another's too.
    """
    titles: dict[str, list[str]] = {}
    for suite in suites:
        for dataset in followed_datasets(store, suite):
            titles.setdefault(dataset.name, []).append(suite.title)
    stored = store.datasets.all()
    overlaps = {}
    for name in titles:
        versions = [dataset for dataset in stored if dataset.name == name]
        overlaps[name] = overlap(draft, versions, store.datasets.cases(versions[0], outputs=False))

    namesakes = [name for name in titles if loosely(name) == loosely(draft.dataset.name)]
    if ignore_numbers and not namesakes:
        stem = _without_numbers(draft.dataset.name)
        namesakes = [name for name in titles if _without_numbers(name) == stem]
    alike = [name for name, each in overlaps.items() if each.is_revision]
    if alike:
        name = max(alike, key=lambda each: (each in namesakes, overlaps[each].shared_inputs))
    elif len(namesakes) == 1:
        name = namesakes[0]
    else:
        return None

    shared = overlaps[name]
    latest = shared.latest
    known = f"{quoted(name)}, which is in the suite {listing(titles[name])}"
    objection = _what_is_lost(latest, draft.dataset)
    if latest.fingerprint == draft.dataset.fingerprint:
        text = f"The file is the same as {known}, so it brings nothing new."
    elif alike:
        text = f"The file has {shared.shared_inputs:,} of the {latest.size:,} questions of {known}."
        if shared.restores:
            objection = f"It is that dataset's older version {shared.restores}."
        elif 2 * shared.shared_inputs < latest.size:
            objection = "As its next version, it would leave most of them out."
    else:
        text = (
            f"The file is named like {known}, but asks other questions. Its results cannot be compared "
            "with the last time's."
        )
    return FileMatch(latest, tuple(titles[name]), f"{text} {objection}".strip(), not objection)


def require_match(draft: Draft, match: FileMatch | None) -> Dataset:
    """Return the dataset that a draft follows, or raise an EvalcoreError if that is in doubt."""
    if match and match.is_advised:
        return match.dataset
    reason = match.description if match else "No dataset there has its questions or its name."
    raise EvalcoreError(
        f"{quoted(draft.dataset.name)} was not added to the suite. {reason} To use it all the same, "
        "store it under the name of one of the suite's datasets."
    )


def lasting_name(name: str) -> str:
    """A dataset's name without the week or the date that ends it, as in "billing_week12"."""
    return _PERIOD.sub("", name) or name


def _without_numbers(name: str) -> str:
    return loosely(re.sub(r"\d+", " ", name))


def _what_is_lost(old: Dataset, new: Dataset) -> str:
    """Say what a suite would lose by going from one dataset to another, if it would lose anything."""
    kept = set(map(loosely, new.outputs))
    if lost := [model for model in old.outputs if loosely(model) not in kept]:
        return f"It lacks the answers of {listing(lost)}."
    if old.columns.expected and not new.columns.expected:
        return "It lacks the expected answers."
    return ""


def newer_datasets(store: Store, used: Sequence[Dataset]) -> list[NewerDataset]:
    """Find, for each of a suite's stored datasets, the newest other one that could take its place."""
    names = {dataset.name for dataset in used}
    oldest = min((dataset.id for dataset in used), default=None)
    if oldest is None:
        return []
    others = [each for each in latest_versions(store).values() if each.name not in names]
    others = sorted((each for each in others if each.id > oldest), key=lambda each: -each.id)
    if not others:
        return []
    shared = store.queries.shared_inputs([dataset.id for dataset in (*used, *others)])
    stored = store.datasets.all()
    found = []
    for old in used:
        # An old file that was dropped again is stored later, but is no newer.
        known = {each.fingerprint for each in stored if each.id <= old.id}
        for new in others:
            has_questions = 2 * shared.get((old.id, new.id), 0) > shared.get((old.id, old.id), 0)
            if new.fingerprint not in known and has_questions and _is_update(old, new):
                found.append(NewerDataset(old, new))
                break
    return found


def _is_update(old: Dataset, new: Dataset) -> bool:
    """Whether a dataset brings something that a suite would use, and loses nothing."""
    if not old.outputs and old.cases_fingerprint == new.cases_fingerprint:
        return False
    return not _what_is_lost(old, new)


def with_newer(suite: Suite, change: NewerDataset) -> Suite:
    """Return a suite that uses the newer dataset in the place of the older, with the same options."""

    def replaced(name: str) -> str:
        return change.newer.name if find_name(name, [change.used.name]) else name

    entries = []
    for entry in suite.datasets:
        names = tuple(map(replaced, entry.datasets))
        entries.append(entry.replace(dataset=names if len(names) > 1 else names[0]))
    return suite.replace(datasets=tuple(entries))
