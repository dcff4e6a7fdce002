"""Telling the names of outputs that only choose a model from those that give a column its role."""

from collections.abc import Sequence
from dataclasses import replace

from evalcore.datasets.column_roles import guess_roles
from evalcore.datasets.joining import ChosenTable
from evalcore.datasets.joining.roles import guess_files
from evalcore.datasets.samples import answers_in_a_row
from evalcore.records.columns import Columns
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.text import find_name, listing, quoted


def with_models_only_chosen(
    files: Sequence[ChosenTable], names: Sequence[str], match: str | None
) -> list[ChosenTable]:
    """Keep the names of models that the files have anyway from changing any column's role.

    Raises:
        EvalcoreError: A named model has only scores, and the chosen scores are all another's.
    """
    files = [_with_owners_of_scores(file, names) for file in files]
    if not any(file.chosen.outputs for file in files):
        return files
    unnamed = [
        replace(file, chosen=file.chosen.replace(outputs=None)) if file.chosen.outputs else file
        for file in files
    ]
    try:
        guesses = guess_files(unnamed, match)
    except EvalcoreError:  # Naming the outputs may be just what makes the files readable.
        return files
    if any(guess.doubts for guess in guesses):
        return files
    return [
        _without_models(file, guess.columns, names)
        for file, guess in zip(files, guesses, strict=True)
    ]


def _without_models(file: ChosenTable, guessed: Columns, names: Sequence[str]) -> ChosenTable:
    if not file.chosen.outputs:
        return file
    models = _models_of(file, guessed)
    named_models = [name for name in names if find_name(name, models)]
    outputs = [column for column in file.chosen.outputs if not find_name(column, named_models)]
    if outputs:
        # Once any output is chosen, one under a bare name is no longer guessed, so it stays chosen.
        is_needed = {*outputs, *(guessed.outputs or ())}
        outputs = [column for column in file.chosen.outputs if column in is_needed]
    return replace(file, chosen=file.chosen.replace(outputs=tuple(outputs) or None))


def _models_of(file: ChosenTable, columns: Columns) -> set[str]:
    """A file's models, under their names in it and under those that the user gave them."""
    naming = [name for name in (columns.model, *columns.having("model")) if name]
    models = {cell.strip() for name in naming for cell in file.table.values(name)}
    if not naming:
        models = set(answers_in_a_row(columns))
    return models | set(file.chosen.model_names.values())


def _with_owners_of_scores(file: ChosenTable, names: Sequence[str]) -> ChosenTable:
    """In a sheet with a column of scores for each model, keep each chosen score with its model."""
    chosen = file.chosen
    scores = [column for column in chosen.having("score") if not chosen.roles[column].of]
    if not names or not scores:
        return file
    try:
        guess = guess_roles(file.table, Columns(), needs_input=False)
    except EvalcoreError:
        return file
    guessed = guess.columns
    owned = [column for column in guessed.having("score") if guessed.roles[column].of]
    if guess.doubts or guessed.outputs or not set(scores) <= set(owned):
        return file
    owners = {guessed.roles[column].of for column in owned}
    models = [model for name in names if (model := find_name(name, owners))]
    for model in models:
        own = [column for column in owned if guessed.roles[column].of == model]
        if set(own).isdisjoint(chosen.having("score")):
            raise EvalcoreError(
                f"In {file.table.name}, the scores of {quoted(model)} are in {listing(own)}, and "
                f"those in {listing(scores)} are another model's. Choose its own, or name no "
                f"score ({Hint.SCORE})."
            )
    if not models:
        return file
    roles = chosen.roles | {column: guessed.roles[column] for column in scores}
    outputs = tuple(name for name in chosen.outputs or () if not find_name(name, owners))
    return replace(file, chosen=chosen.replace(roles=roles, outputs=outputs or None))
