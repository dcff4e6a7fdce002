"""Bringing every layout of recorded outputs to one: a row a case, a column a model."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import PurePath

from evalcore.datasets import header_names
from evalcore.datasets.samples import SampleReader
from evalcore.datasets.table import Table, filled
from evalcore.records.calls import MAX_REPEATS
from evalcore.records.datasets import Columns, Recorded
from evalcore.records.errors import EvalcoreError
from evalcore.records.questions import is_context
from evalcore.records.text import count, fold, listing

Outputs = list[Recorded]
"""For each row, the samples of each model that has any."""


def without_totals(table: Table, columns: Columns) -> Table:
    """Leave out a spreadsheet's closing row of totals."""
    last = table.rows[-1]
    label = next(cell for cell in last if cell.strip())
    question = last[table.columns.index(columns.input or "")]
    is_total = fold(label) in ("total", "totals", "sum", "grandtotal", "summe", "gesamt")
    figures = [cell for cell in last[last.index(label) + 1 :] if re.search(r"\w", cell)]
    is_total &= all(re.search(r"\d", cell) for cell in figures)
    if len(table.rows) > 1 and is_total and (question == label or not filled([question])):
        note = f"Left out line {table.line(len(table.rows) - 1)}, a row of totals."
        return replace(table, rows=table.rows[:-1], warnings=[*table.warnings, note])
    return table


def split_outputs(table: Table, columns: Columns) -> tuple[Table, Outputs]:
    """The cases without their outputs, and the outputs."""
    apart = {*(columns.outputs or ()), columns.model or ""} - {columns.expected}
    exported = {header_names.RESULT_PREFIX + "status", header_names.RESULT_PREFIX + "trace_id"}
    if exported <= {*table.columns}:
        apart |= {c for c in table.columns if c.startswith(header_names.RESULT_PREFIX)}
    chosen = columns.outputs or ()
    reader = SampleReader(table, chosen, taken=(columns.input, columns.expected, columns.id))
    if reader.columns:
        apart.update(reader.columns)
        note = f"A filled {listing(reader.columns)} makes an output an error."
        table = replace(table, notes=[*table.notes, note])
    if columns.model:
        table, outputs, varying = _widen(table, columns, apart, reader)
        apart |= varying
    else:
        outputs = [{name: [reader.read(row, name)] for name in chosen} for row in table.rows]
    keep = [at for at, name in enumerate(table.columns) if name not in apart]
    rows = [[row[at] for at in keep] for row in table.rows]
    return replace(table, columns=[table.columns[at] for at in keep], rows=rows), outputs


def _widen(
    table: Table, columns: Columns, apart: set[str], reader: SampleReader
) -> tuple[Table, Outputs, set[str]]:
    """Gather the rows of each case. Several rows of one model for the same prompt are its repeats."""
    place = table.columns.index
    model_at, output = place(columns.model or ""), (columns.outputs or ("",))[0]
    content = [name for name in (columns.input, columns.expected) if name]
    identity = [place(name) for name in ([columns.id] if columns.id else content)]
    context = [place(name) for name in table.columns if is_context(name) and name not in apart]
    spellings: dict[str, str] = {}
    # A model's rows with the same input and another context are other cases, taken in their order.
    contexts: dict[tuple[str, ...], dict[tuple[str, ...], int]] = defaultdict(dict)
    cases: dict[tuple[object, ...], tuple[int, Recorded]] = {}
    varying = set()
    for index, row in enumerate(table.rows):
        where = f"{table.name}, line {table.line(index)}"
        model = spellings.setdefault(row[model_at].strip().casefold(), row[model_at].strip())
        if not model:
            raise EvalcoreError(f"{where}: “{columns.model}” names no model.")
        case = tuple(row[at].strip() for at in identity)
        if not any(case):
            raise EvalcoreError(
                f"{where}: the row names no case. If cells are merged, fill in every row."
            )
        seen = contexts[(*case, model)]
        occurrence = seen.setdefault(tuple(row[at].strip().casefold() for at in context), len(seen))
        if columns.id and occurrence:
            raise EvalcoreError(
                f"{where}: a second output of “{model}” for the id “{case[0]}”, to another prompt."
            )
        first, recorded = cases.setdefault((*case, occurrence), (index, {}))
        samples = recorded.setdefault(model, [])
        samples.append(reader.read(row, output))
        if len(samples) > MAX_REPEATS:
            raise EvalcoreError(
                f"{where}: “{model}” has more than the limit of {MAX_REPEATS:,} samples of a case."
            )
        differing = _differing(table.columns, table.rows[first], row) - apart
        if changed := differing.intersection(content):
            raise EvalcoreError(
                f"{where}: “{min(changed)}” differs from line {table.line(first)}, which has the "
                "same id."
            )
        if len(samples) == 1:
            varying |= differing
    notes = [*table.notes, f"A row for each case and model, with models in “{columns.model}”."]
    if any(len(samples) > 1 for _, recorded in cases.values() for samples in recorded.values()):
        notes.append("Several rows of a model for one case are its repeats.")
    if varying:
        notes.append(f"Left out {listing(sorted(varying))}: it differs by model within a case.")
    firsts = [first for first, _ in cases.values()]
    wide = replace(
        table,
        rows=[table.rows[first] for first in firsts],
        lines=[table.line(first) for first in firsts],
        notes=notes,
    )
    return wide, [outputs for _, outputs in cases.values()], varying


def _differing(columns: list[str], one: list[str], other: list[str]) -> set[str]:
    """The columns in which two rows differ by more than letter case and outer space."""
    return {
        name
        for name, old, new in zip(columns, one, other, strict=True)
        if old != new and old.strip().casefold() != new.strip().casefold()
    }


def outputs_by_id(
    table: Table, main: Columns, ids: list[str], inputs: list[str]
) -> tuple[Outputs, list[str]]:
    """The outputs in a second file for each of `ids`, and warnings about those that are lost."""
    id_column = main.id or ""
    own_id = header_names.first_match(table.columns, [fold(id_column), *header_names.ID])
    if not id_column or own_id is None:
        raise EvalcoreError(f"To match {table.name} to the cases, both files need an id column.")
    others = [c for c in table.columns if c != own_id]
    model = header_names.first_match(others, header_names.MODEL)
    chosen = [c for c in others if header_names.is_output(c)] or [
        c
        for c in others
        if c != model and fold(c) not in (*header_names.INPUT, *header_names.EXPECTED, "error")
    ]
    if not chosen:
        raise EvalcoreError(f"{table.name} has no column of outputs.")
    columns = Columns(id=own_id, outputs=tuple(chosen), model=model if len(chosen) == 1 else "")
    cases, outputs = split_outputs(table, columns)
    if not columns.model and len(chosen) == 1 and fold(chosen[0]) in ("output", "response"):
        outputs = [{PurePath(table.name).stem: row[chosen[0]]} for row in outputs]
    own_ids = [cell.strip() for cell in cases.values(own_id)]
    if twice := [id_ for id_, n in Counter(own_ids).items() if n > 1]:
        raise EvalcoreError(f"{table.name} has more than one row for the id {listing(twice, 5)}.")
    if asked := header_names.first_match(cases.columns, [fold(main.input or "")]):
        theirs = dict(zip(own_ids, cases.values(asked), strict=True))
        if other := [
            i
            for i, text in zip(ids, inputs, strict=True)
            if theirs.get(i, text).split() != text.split()
        ]:
            raise EvalcoreError(
                f"{table.name} answers other inputs under the id {listing(other, 5)}."
            )
    found = dict(zip(own_ids, outputs, strict=True))
    strangers = sorted(found.keys() - set(ids))
    if len(strangers) == len(found):
        raise EvalcoreError(f"No id in {table.name} ({listing(strangers, 3)}) is that of a case.")
    lost = f"{count(len(strangers), 'row')} of {table.name} match no case: {listing(strangers, 5)}."
    return [found.get(id_, {}) for id_ in ids], [*table.warnings, *([lost] if strangers else [])]
