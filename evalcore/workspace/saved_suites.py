"""Finding where the saved suites name something, and writing a new name there and in their rounds."""

from collections.abc import Callable, Collection, Iterator
from copy import deepcopy
from typing import Any

from evalcore.records.errors import NameTakenError
from evalcore.records.jobs import SUITE
from evalcore.records.suites import SavedSuite, Suite, SuiteColumn
from evalcore.records.text import find_name, quoted
from evalcore.store import Store
from evalcore.suites.history import known_titles, same_name, stored_rounds
from evalcore.suites.identities import DATASET, SAVED_MODEL

Options = dict[str, Any]
"""The keys at the top of a suite, or those of one of its datasets or models."""


def suites_where(store: Store, keys: Collection[str], matches: Callable[[str], bool]) -> list[str]:
    """List the saved suites that have a matching value under one of these keys, at any level."""
    return [
        title
        for title, saved in store.saved_suites.all().items()
        if any(
            matches(value)
            for options in _levels(saved.definition)
            for key in keys
            for value in _texts(options, key)
        )
    ]


def rename_in_suites(store: Store, key: str, renamed: Callable[[str], str]) -> None:
    """Pass each value under a key of every saved suite through `renamed`."""

    def change(definition: Options) -> None:
        for options in _levels(definition):
            _rename_values(options, key, renamed)

    _change_suites(store, change)


def rename_output_in_suites(
    store: Store, is_dataset: Callable[[str], bool], old: str, new: str
) -> None:
    """Give a recorded model its new name wherever a saved suite chooses it from its dataset."""

    def change(definition: Options) -> None:
        for entry in definition["datasets"]:
            is_chosen = find_name(old, _texts(definition | entry, "outputs"))
            if is_chosen and any(map(is_dataset, _texts(entry, "dataset"))):
                # The other datasets keep any outputs that stand at the top of the suite.
                entry.setdefault("outputs", definition.get("outputs"))
                _rename_values(
                    entry, "outputs", lambda name: new if find_name(old, [name]) else name
                )

    _change_suites(store, change)


def rename_dataset_in_rounds(store: Store, old: str, new: str, run_ids: Collection[str]) -> None:
    """Keep a renamed dataset's columns in their history. `run_ids` are the runs on that dataset."""

    def renamed(column: SuiteColumn, taken: Collection[str]) -> SuiteColumn:
        identity, name = column.identity, column.name
        sources = [DATASET + new if each == DATASET + old else each for each in identity.sources]
        is_on_it = not set(column.runs.values()).isdisjoint(run_ids)
        if is_on_it and not identity.given_name:
            name = _with_new_start(name, old, new, taken)
        return column.replace(name=name, identity=identity.replace(sources=tuple(sources)))

    for suite_round in stored_rounds(store):
        names = [column.name for column in suite_round.columns]
        columns = tuple(renamed(column, names) for column in suite_round.columns)
        if columns != suite_round.columns:
            store.suite_rounds.put(suite_round.id, suite_round.replace(columns=columns))


def rename_model_in_rounds(store: Store, old: str, new: str) -> None:
    """Keep a renamed saved model's rows in their history."""
    for suite_round in stored_rounds(store):
        identities, rows = dict(suite_round.identities), {row: row for row in suite_round.models}
        for row, identity in suite_round.identities.items():
            if identity.sources == (SAVED_MODEL + old,):
                identities[row] = identity.replace(sources=(SAVED_MODEL + new,))
                if not identity.given_name:
                    rows[row] = _with_new_start(row, old, new, suite_round.models)
        if identities == suite_round.identities:
            continue
        columns = [
            column.replace(runs={rows[row]: run_id for row, run_id in column.runs.items()})
            for column in suite_round.columns
        ]
        renamed = suite_round.replace(
            models=tuple(rows.values()),
            identities={rows[row]: identity for row, identity in identities.items()},
            columns=tuple(columns),
        )
        store.suite_rounds.put(renamed.id, renamed)


def _with_new_start(name: str, old: str, new: str, taken: Collection[str]) -> str:
    """Rename a row or a column, which may have a version or a detail after its name."""
    if name != old and not name.startswith((f"{old} (", f"{old}@")):
        return name
    renamed = new + name.removeprefix(old)
    return name if renamed in taken else renamed


def rename_suite(store: Store, old: str, new: str) -> str:
    """Move a saved suite, its rounds and their jobs to another title, and return that."""
    new = Suite.parse({"title": new, "datasets": [old]}, "The new title").title
    if other := same_name(new, [title for title in known_titles(store) if title != old]):
        raise NameTakenError(f"Another suite is named {quoted(other)}. Choose a different name.")
    if saved := store.saved_suites.get(old):
        store.saved_suites.delete(old)
        store.saved_suites.put(new, SavedSuite(definition=saved.definition | {"title": new}))
    for suite_round in stored_rounds(store, old):
        store.suite_rounds.put(suite_round.id, suite_round.replace(title=new))
    for job in store.jobs.all(SUITE):
        if job.title == old:
            store.jobs.rename(job, new, job.models)
    return new


def _change_suites(store: Store, change: Callable[[Options], None]) -> None:
    for title, saved in store.saved_suites.all().items():
        definition = deepcopy(saved.definition)
        change(definition)
        if definition != saved.definition:
            store.saved_suites.put(title, SavedSuite(definition=definition))


def _levels(definition: Options) -> Iterator[Options]:
    yield definition
    yield from definition["datasets"]
    yield from (model for model in definition.get("models", ()) if isinstance(model, dict))


def _texts(options: Options, key: str) -> list[str]:
    value = options.get(key)
    values = value if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, str)]


def _rename_values(options: Options, key: str, renamed: Callable[[str], str]) -> None:
    value = options.get(key)
    if isinstance(value, str):
        options[key] = renamed(value)
    elif isinstance(value, list):
        options[key] = [renamed(each) if isinstance(each, str) else each for each in value]
