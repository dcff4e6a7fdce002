"""Bringing recorded outputs into one form, whether a file has a row for each case or each output.

A wide file has a row for each case and a column for each model. A long file has a row for each
output, and a column that names its model.
"""

from collections.abc import Mapping
from dataclasses import replace

from evalcore.datasets.header_names import RESULT_PREFIX, grades_in_table_of_cases, hand_picked
from evalcore.datasets.long_layout import CaseGatherer
from evalcore.datasets.samples import answers_in_a_row, describes_answers, read_samples
from evalcore.datasets.table import Table
from evalcore.records.columns import Columns
from evalcore.records.datasets import Recorded
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.text import listing

Outputs = list[Recorded]
"""For each row, the samples of each model that has any."""


def split_outputs(table: Table, columns: Columns) -> tuple[Table, Outputs]:
    """Split a table into one with a row for each case and no outputs, and each row's outputs."""
    dropped = {name for name in table.columns if describes_answers(columns, name)}
    if tag_columns := hand_picked(table.columns):
        dropped.update(tag_columns)
        note = f"Left out, since tags and notes are never slices: {listing(sorted(tag_columns))}."
        table = replace(table, notes=[*table.notes, note])
    dropped.update(grades_in_table_of_cases(table.columns))
    is_our_export = {RESULT_PREFIX + "status", RESULT_PREFIX + "trace_id"} <= set(table.columns)
    if is_our_export:
        dropped.update(name for name in table.columns if name.startswith(RESULT_PREFIX))
    if error_columns := columns.having("error"):
        note = f"A filled {listing(error_columns)} makes an output an error."
        table = replace(table, notes=[*table.notes, note])

    outputs = _outputs_of_rows(table, columns)
    if columns.model or _ids_mark_repeats(table, columns):
        gatherer = CaseGatherer(table, columns, ignored_columns=dropped)
        table, outputs = gatherer.gather(outputs)
        dropped = dropped | gatherer.varying_columns
    kept_indexes = [index for index, name in enumerate(table.columns) if name not in dropped]
    kept_columns = [table.columns[index] for index in kept_indexes]
    rows = [[row[index] for index in kept_indexes] for row in table.rows]
    return replace(table, columns=kept_columns, rows=rows), outputs


def _outputs_of_rows(table: Table, columns: Columns) -> Outputs:
    outputs: Outputs = [{} for _ in table.rows]
    spellings: dict[str, str] = {}
    for answer in answers_in_a_row(columns):
        models = _model_of_each_row(table, columns, answer, spellings)
        samples = read_samples(table, columns, answer)
        for recorded, model, of_row in zip(outputs, models, samples, strict=True):
            recorded.setdefault(model, []).extend(of_row)
    return outputs


def _model_of_each_row(
    table: Table, columns: Columns, answer: str, spellings: dict[str, str]
) -> list[str]:
    """The model that gave one of each row's answers, under its name in the file.

    Names that differ only in letter case are one model. `spellings` keeps the first of them.
    """
    own_columns = [name for name in columns.having("model") if columns.roles[name].of == answer]
    column = own_columns[0] if own_columns else columns.model
    if not column:
        return [answer or table.stem] * len(table.rows)
    variants = [(name, table.values(name)) for name in columns.having("variant")]
    models = []
    for index, cell in enumerate(table.values(column)):
        name = cell.strip()
        if not name:
            raise EvalcoreError(
                f"{table.name}, line {table.line(index)}: “{column}” names no model."
            )
        if variants:
            settings = [f"{variant} {cells[index].strip()}" for variant, cells in variants]
            name += f" ({', '.join(settings)})"
        models.append(spellings.setdefault(name.casefold(), name))
    return models


def _ids_mark_repeats(table: Table, columns: Columns) -> bool:
    """Whether each id is on several rows by design, as in a file with five samples of each case."""
    if not columns.id or not answers_in_a_row(columns):
        return False
    ids = [cell.strip() for cell in table.values(columns.id)]
    distinct_ids = len(set(ids))
    if "" in ids or len(ids) < 2 * distinct_ids or distinct_ids == 1:
        return False
    inputs = table.values(columns.input) if columns.input else ids
    return len(set(zip(ids, inputs, strict=True))) == distinct_ids


def with_model_names(outputs: Outputs, new_names: Mapping[str, str]) -> Outputs:
    """Rename the models that the user named. A name that is not among them is passed over.

    Raises:
        EvalcoreError: A new name is empty, or two models would have the same one.
    """
    if not new_names:
        return outputs
    models = dict.fromkeys(model for recorded in outputs for model in recorded)
    names = {model: new_names.get(model, model).strip() for model in models}
    holders: dict[str, str] = {}
    for model, name in names.items():
        if not name:
            raise EvalcoreError(f"The model “{model}” needs a name ({Hint.MODEL_NAME}).")
        if holders.setdefault(name.casefold(), model) != model:
            raise EvalcoreError(
                f"Two models would be named “{name}”. Give each its own name ({Hint.MODEL_NAME})."
            )
    return [{names[model]: samples for model, samples in row.items()} for row in outputs]
