"""A suite's rounds: the title under which they are kept, and each cell's earlier runs."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from evalcore.records.endpoints import Endpoint
from evalcore.records.options import ModelReference
from evalcore.records.runs import Run
from evalcore.records.suites import MAX_TITLE_CHARS, Suite, SuiteColumn, SuiteRound
from evalcore.records.text import digest, unique
from evalcore.scorers.functions import function_name
from evalcore.store import Store
from evalcore.suites.identities import match
from evalcore.suites.successors import predecessors

_ROOM_FOR_NUMBER = 8


def loosely(name: str) -> str:
    """Remove a name's capitals and spacing. Other punctuation stays, as "v1.1" is not "v11"."""
    return re.sub(r"[\s_-]+", " ", name.casefold()).strip()


def same_name(name: str, names: Iterable[str]) -> str | None:
    """Find this very name, or else the only one that differs from it in capitals and spacing."""
    names = list(dict.fromkeys(names))
    if name in names:
        return name
    alike = [each for each in names if loosely(each) == loosely(name)]
    return alike[0] if len(alike) == 1 else None


def stored_rounds(store: Store, title: str | None = None) -> list[SuiteRound]:
    """List the rounds of one suite or of all, newest first, without their present status."""
    rounds = [each for each in store.suite_rounds.all().values() if title in (None, each.title)]
    return sorted(rounds, key=lambda each: each.created_at, reverse=True)


def known_titles(store: Store) -> list[str]:
    """List the titles of the suites that have been run, the latest first, and then the others."""
    titles = [each.title for each in stored_rounds(store)]
    return list(dict.fromkeys([*titles, *store.saved_suites.names()]))


def origin_of(suite: Suite, file: Path | None) -> str:
    """Hash what a suite is known by apart from its title: its file, or else what it names."""
    if file:
        return digest(str(file.resolve()), suite.title if suite.has_title else None)
    if suite.has_title:
        return ""
    names = sorted(_name_of(entry.model) for entry in suite.model_entries)
    return digest(*names, None, *sorted(entry.title for entry in suite.datasets))


def _name_of(model: ModelReference) -> str:
    if isinstance(model, Endpoint):
        return model.name or model.origin
    return model if isinstance(model, str) else function_name(model)


def title_of(store: Store, suite: Suite, file: Path | None) -> str:
    """Choose the title of a suite's next round.

    A file keeps the history that it began, even if that has been renamed since. An untitled suite
    that is new gets a title which no other has.
    """
    if origin := origin_of(suite, file):
        for earlier in stored_rounds(store):
            if earlier.origin == origin:
                return earlier.title
    titles = known_titles(store)
    if suite.has_title:
        return same_name(suite.title, titles) or suite.title
    wanted = file.stem[: MAX_TITLE_CHARS - _ROOM_FOR_NUMBER] if file else suite.title
    taken = set(titles)
    title = unique(wanted, taken)
    while same_name(title, titles):
        title = unique(wanted, taken)
    return title


def earlier_rounds(store: Store, suite_round: SuiteRound) -> list[SuiteRound]:
    """List the suite's rounds before this one, with their runs under this one's rows and columns.

    Whatever this round lacks is left out of them.
    """
    runs = {run.id: run for run in store.runs.all()}
    identities = {column.name: column.identity for column in suite_round.columns}
    aligned: list[SuiteRound] = []
    for earlier in stored_rounds(store, suite_round.title):
        if earlier.created_at >= suite_round.created_at:
            continue
        by_name = {column.name: column for column in earlier.columns}
        column_names = match(identities, {name: each.identity for name, each in by_name.items()})
        column_names |= predecessors(
            store,
            new=_a_run_of_each(suite_round, runs, without=column_names.keys()),
            left=_a_run_of_each(earlier, runs, without=column_names.values()),
        )
        rows = match(suite_round.identities, earlier.identities)
        columns = []
        for column in suite_round.columns:
            if column.name in column_names:
                then = by_name[column_names[column.name]]
                called = {row: then.runs[old] for row, old in rows.items() if old in then.runs}
                recorded = _same_unlisted_models(column, then, suite_round, earlier, runs)
                # Only the first round without a model's answers tells of their loss.
                lost = {} if aligned else _lost_models(column, then, suite_round, earlier, runs)
                columns.append(column.replace(runs=lost | called | recorded))
        aligned.append(earlier.replace(models=suite_round.models, columns=tuple(columns)))
    return aligned


def _a_run_of_each(
    suite_round: SuiteRound, runs: Mapping[str, Run], *, without: Collection[str]
) -> dict[str, Run]:
    """Return a run of each column but some, by the column's name."""
    return {
        column.name: runs[run_id]
        for column in suite_round.columns
        for run_id in column.runs.values()
        if column.name not in without and run_id in runs
    }


def _same_unlisted_models(
    now: SuiteColumn,
    then: SuiteColumn,
    suite_round: SuiteRound,
    earlier: SuiteRound,
    runs: Mapping[str, Run],
) -> dict[str, str]:
    """Find the earlier run of each model that a dataset records, by its name in the dataset.

    That name follows renaming. A file that is read again brings back the name of the earlier row.
    """
    earlier_runs = _unlisted_runs(then, earlier, runs)
    by_name = {run.spec.model.name: run for run in earlier_runs.values()}
    found: dict[str, str] = {}
    unmatched = []
    for row, run in _unlisted_runs(now, suite_round, runs).items():
        if run.spec.model.name in by_name:
            found[row] = by_name[run.spec.model.name].id
        else:
            unmatched.append(row)
    for row in unmatched:
        earlier_row = same_name(row, earlier_runs)
        if earlier_row and earlier_runs[earlier_row].id not in found.values():
            found[row] = earlier_runs[earlier_row].id
    return found


def _lost_models(
    now: SuiteColumn,
    then: SuiteColumn,
    suite_round: SuiteRound,
    earlier: SuiteRound,
    runs: Mapping[str, Run],
) -> dict[str, str]:
    """Find the earlier run of each row whose answers a dataset recorded then, and now lacks."""
    earlier_runs = _unlisted_runs(then, earlier, runs)
    return {
        row: earlier_runs[earlier_row].id
        for row in suite_round.models
        if row not in now.runs and (earlier_row := same_name(row, earlier_runs))
    }


def _unlisted_runs(
    column: SuiteColumn, suite_round: SuiteRound, runs: Mapping[str, Run]
) -> dict[str, Run]:
    return {
        row: runs[run_id]
        for row, run_id in column.runs.items()
        if run_id in runs and row not in suite_round.identities
    }


def runs_of(store: Store, suite_round: SuiteRound) -> list[Run]:
    """List a round's runs, without those that were deleted."""
    return store.runs.among(suite_round.run_ids)


def has_all_answers(runs: Sequence[Run]) -> bool:
    """Return whether there are runs, and nothing is left to do for any of them."""
    return bool(runs) and all(run.status == "completed" for run in runs)
