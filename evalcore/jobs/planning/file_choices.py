"""Applying the options that name columns and models to the files that have them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from evalcore.datasets.joining import ChosenTable, Joined
from evalcore.datasets.nesting.path_columns import add_path_columns
from evalcore.records.columns import SINGLE_ROLES, Columns
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.text import find_name, listing


def with_choices(files: Sequence[ChosenTable], chosen: Columns) -> list[ChosenTable]:
    """Give each file those of the user's choices that are about its columns.

    Raises:
        EvalcoreError: No file has a column that is named. An output may name a model instead.
    """
    for name in chosen.named_columns:
        if name not in (chosen.outputs or ()) and not any(_column(file, name) for file in files):
            if len(files) == 1:
                add_path_columns(files[0].table, [name])
                files[0].table.check_header(chosen)
                files[0].table.find(name)
            columns = dict.fromkeys(column for file in files for column in file.table.columns)
            raise EvalcoreError(
                f"None of the files has a column “{name}”. Their columns are {listing(columns, 24)}."
            )
    return [replace(file, chosen=_choices_for(file, chosen)) for file in files]


def _choices_for(file: ChosenTable, chosen: Columns) -> Columns:
    singles = {}
    for role in SINGLE_ROLES:
        name = getattr(chosen, role)
        singles[role] = _column(file, name) if name else name
    outputs = chosen.outputs
    if outputs:
        found = tuple(filter(None, (_column(file, name) for name in outputs)))
        outputs = (*(file.table.known.outputs or ()), *found) if found and file.is_stored else found
        outputs = tuple(dict.fromkeys(outputs)) or None
    roles = {}
    for name, given in chosen.roles.items():
        if column := _column(file, name):
            roles[column] = given
    # A file that lacks the named column of a role may have its own under another name.
    lacking = {given.role for given in chosen.roles.values()} - {
        each.role for each in roles.values()
    }
    complete = tuple(role for role in chosen.complete if role not in lacking)
    return chosen.replace(**singles, outputs=outputs, roles=roles, complete=complete)


def _column(file: ChosenTable, name: str) -> str | None:
    """Find the column that is written as COLUMN or FILE:COLUMN, if this file has it."""
    table = file.table
    for prefix in ("", *(f"{each}:" for each in (table.name, file.location.name, file.stem))):
        if name.startswith(prefix):
            wanted = name.removeprefix(prefix).strip()
            with suppress(EvalcoreError):  # A path may lead somewhere in another file alone.
                add_path_columns(table, [wanted])
            if column := find_name(wanted, table.columns):
                return column
    return None


def require_renamed(joined: Joined, new_names: dict[str, str]) -> None:
    """Refuse to rename a model that none of the files has."""
    known = {alias for file in joined.files for alias in file.aliases}
    for old, new in new_names.items():
        # A stored dataset has the new name already, if the same command ran before.
        if old not in known and new not in joined.draft.dataset.outputs:
            models = dict.fromkeys(model for file in joined.files for model in file.models)
            raise EvalcoreError(
                f"There is no model “{old}” to rename ({Hint.MODEL_NAME}). The models are "
                f"{listing(models) or 'none'}."
            )


def models_meant(files: Sequence[ChosenTable], joined: Joined, names: Sequence[str]) -> list[str]:
    """The models that some names of outputs mean. A name that means none is kept as it is.

    A name is a model's, its file's or its column's. Columns only choose among the models of the
    files that have them, so if all the names are columns, the other files' models are meant too.
    """
    dataset = joined.draft.dataset
    meant: list[str] = []
    with_column: set[str] = set()
    are_all_columns = not any(file.only_outputs for file in files)
    for name in names:
        found = [model] if (model := find_name(name, dataset.outputs)) else []
        former_name = dataset.columns.model_names.get(name)
        if (
            not found
            and former_name in dataset.outputs
            and any(file.only_outputs for file in files)
        ):
            found = [former_name]
        is_column = False
        for file, summary in zip(files, joined.files, strict=True) if not found else ():
            column = _column(file, name)
            if column in summary.output_columns:
                is_column = True
                with_column.add(summary.name)
                own = summary.aliases.get(column or "")
                found += [own] if own else summary.models.values()
            elif alias := find_name(name, summary.aliases):
                found.append(summary.aliases[alias])
        are_all_columns = are_all_columns and is_column
        meant += found or [name]
    if names and are_all_columns:
        for summary in joined.files:
            if summary.name not in with_column:
                meant += summary.models.values()
        return [model for model in dataset.outputs if model in meant]
    return meant
