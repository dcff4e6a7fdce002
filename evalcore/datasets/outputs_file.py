"""Joining the outputs in a second file to the cases, by id."""

from collections import Counter
from pathlib import PurePath

from evalcore.datasets import header_names
from evalcore.datasets.layouts import Outputs, split_outputs
from evalcore.datasets.table import Table
from evalcore.records.columns import Columns
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import count, fold, listing


def outputs_by_id(
    table: Table, case_columns: Columns, *, case_ids: list[str], case_inputs: list[str]
) -> tuple[Outputs, list[str]]:
    """Find each case's outputs in a second file.

    Args:
        table: The second file.
        case_columns: The roles of the columns in the file of cases.
        case_ids: The id of each case.
        case_inputs: The input of each case, which the second file must not contradict.

    Returns:
        The outputs of each case, and warnings about the second file.
    """
    columns = _guess_columns(table, case_columns)
    rows, outputs = split_outputs(table, columns)
    if column := _unnamed_model_column(columns):
        model = PurePath(table.name).stem
        outputs = [{model: recorded[column]} for recorded in outputs]

    row_ids = [cell.strip() for cell in rows.values(columns.id or "")]
    if repeated := [row_id for row_id, times in Counter(row_ids).items() if times > 1]:
        raise EvalcoreError(
            f"{table.name} has more than one row for the id {listing(repeated, 5)}."
        )
    if input_column := header_names.first_match(rows.columns, [fold(case_columns.input or "")]):
        row_inputs = dict(zip(row_ids, rows.values(input_column), strict=True))
        contradicted = []
        for case_id, text in zip(case_ids, case_inputs, strict=True):
            if case_id in row_inputs and row_inputs[case_id].split() != text.split():
                contradicted.append(case_id)
        if contradicted:
            raise EvalcoreError(
                f"{table.name} answers other inputs under the id {listing(contradicted, 5)}."
            )

    outputs_of_id = dict(zip(row_ids, outputs, strict=True))
    unmatched = sorted(outputs_of_id.keys() - set(case_ids))
    if len(unmatched) == len(outputs_of_id):
        raise EvalcoreError(f"No id in {table.name} ({listing(unmatched, 3)}) is that of a case.")
    warnings = list(table.warnings)
    if unmatched:
        warnings.append(
            f"{count(len(unmatched), 'row')} of {table.name} match no case: {listing(unmatched, 5)}."
        )
    return [outputs_of_id.get(case_id, {}) for case_id in case_ids], warnings


def _guess_columns(table: Table, case_columns: Columns) -> Columns:
    """Find the id and the outputs. Without a usual name, any column with no other role is one."""
    id_names = [fold(case_columns.id or ""), *header_names.ID]
    id_column = header_names.first_match(table.columns, id_names)
    if not case_columns.id or id_column is None:
        raise EvalcoreError(f"To match {table.name} to the cases, both files need an id column.")
    others = [name for name in table.columns if name != id_column]
    model = header_names.first_match(others, header_names.MODEL)
    outputs = [name for name in others if header_names.is_output(name)]
    if not outputs:
        other_roles = {*header_names.INPUT, *header_names.EXPECTED, "error"}
        outputs = [name for name in others if name != model and fold(name) not in other_roles]
    if not outputs:
        raise EvalcoreError(f"{table.name} has no column of outputs.")
    return Columns(id=id_column, outputs=tuple(outputs), model=model if len(outputs) == 1 else "")


def _unnamed_model_column(columns: Columns) -> str | None:
    """The only output column, if nothing names its model, which then takes the file's name."""
    if columns.model or not columns.outputs or len(columns.outputs) > 1:
        return None
    (column,) = columns.outputs
    return column if fold(column) in ("output", "response") else None
