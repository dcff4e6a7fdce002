"""From a table to cases."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePath

from pydantic_core import to_json

from evalcore.datasets import header_names
from evalcore.datasets.cells import accepted_answers, conversation
from evalcore.datasets.column_roles import doubts, guess_columns
from evalcore.datasets.layouts import Outputs, outputs_by_id, split_outputs, without_totals
from evalcore.datasets.table import Table
from evalcore.records.datasets import Case, Columns, Dataset, outputs_and_samples
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.text import count, digest, fold, listing

_NO_OUTPUT = "No output of “{}”"
_EMPTY_OUTPUT = "Empty output of “{}”, scored as an empty answer"

MAX_GROUPS = 50
"""A metadata column with more values than this is not scanned for slices."""


@dataclass(frozen=True)
class Draft:
    """A dataset that is not stored yet."""

    dataset: Dataset
    cases: list[Case]


def build(
    table: Table,
    chosen: Columns | None = None,
    name: str | None = None,
    outputs_table: Table | None = None,
) -> Draft:
    """Make cases of a table, with the outputs in it or in `outputs_table`."""
    columns = guess_columns(table, chosen or Columns())
    doubtful = doubts(table, chosen or Columns(), columns)
    table, outputs = split_outputs(without_totals(table, columns), columns)
    ids = _ids(table, columns)
    warnings = [*table.warnings, *doubtful]
    if idle := [c for c in table.columns if header_names.PROMPTFOO_SETTING.match(c)]:
        warnings.append(f"Not applied, and kept as metadata: promptfoo's {listing(idle)}.")
    if outputs_table is not None:
        more, lost = outputs_by_id(outputs_table, columns, ids, table.values(columns.input or ""))
        outputs = [own | extra for own, extra in zip(outputs, more, strict=True)]
        warnings += lost
    cases = _cases(table, columns, ids, outputs)
    name = (name or PurePath(table.name).stem).strip().replace("@", "-")
    models = dict.fromkeys(model for recorded in outputs for model in recorded)
    return describe(name, cases, columns, table.notes, warnings, order=list(models))


def describe(
    name: str,
    cases: list[Case],
    columns: Columns,
    notes: list[str],
    warnings: list[str],
    order: Sequence[str] = (),
) -> Draft:
    """Work out all that a dataset says about its cases. `order` is that of its models."""
    if not cases:
        raise EvalcoreError("A dataset needs at least one case.")
    models = dict.fromkeys(model for case in cases for model in case.outputs | case.samples)
    outputs = tuple(model for model in dict.fromkeys([*order, *models]) if model in models)
    repeats: dict[str, int] = {}
    for case in cases:
        for model, samples in case.samples.items():
            if len(samples) > 1:
                repeats[model] = max(len(samples), repeats.get(model, 0))
    metadata = tuple(cases[0].metadata)
    whole = hashlib.sha256(to_json([columns.input, columns.expected, columns.id]))
    for case in cases:
        whole.update(to_json(case, exclude=None if case.samples else {"samples"}))
    dataset = Dataset(
        name=name or "dataset",
        created_at=datetime.now(UTC),
        size=len(cases),
        columns=columns,
        metadata=metadata,
        outputs=outputs,
        repeats=repeats,
        groups=tuple(column for column in metadata if _is_group(cases, column)),
        has_checks=any(case.checks for case in cases),
        reading=tuple(notes),
        warnings=(*warnings, *_suspects(cases, columns, outputs)),
        fingerprint=whole.hexdigest(),
        cases_fingerprint=digest(*sorted(case.key for case in cases)),
    )
    return Draft(dataset, cases)


def _ids(table: Table, columns: Columns) -> list[str]:
    """Each row's own id; empty where it has none."""
    if not columns.id:
        return [""] * len(table.rows)
    ids = [cell.strip() for cell in table.values(columns.id)]
    first: dict[str, int] = {}
    for index, id_ in enumerate(ids):
        if id_ and first.setdefault(id_, index) != index:
            raise EvalcoreError(
                f"{table.name}: the id “{id_}” is on lines {table.line(first[id_])} and "
                f"{table.line(index)}. Give each case its own id, or use no id column ({Hint.NO_ID})."
            )
    return ids


def _cases(table: Table, columns: Columns, ids: list[str], outputs: Outputs) -> list[Case]:
    place = {name: at for at, name in enumerate(table.columns)}
    checks = [c for c in table.columns if header_names.CHECK.fullmatch(c) and c != columns.expected]
    answers = [columns.expected] if columns.expected else []
    if answers:
        answers += [
            c
            for c in place
            if header_names.NUMBERED_EXPECTED.fullmatch(fold(c)) and c != answers[0]
        ]
    used = {columns.input, columns.id, *answers, *checks}
    metadata = {_metadata_name(c, table): at for c, at in place.items() if c not in used}
    bars = columns.expected not in table.list_columns
    seen: Counter[str] = Counter()
    cases = []
    for position, row in enumerate(table.rows):
        text = row[place[columns.input or ""]] or ""
        cells = [row[place[c]] for c in answers if row[place[c]].strip()]
        expected = cells[0] if cells else None
        accepted: tuple[str, ...] = ()
        if len(cells) > 1:
            expected, accepted = json.dumps(cells, ensure_ascii=False), tuple(cells)
        elif expected and columns.several_answers:
            accepted = accepted_answers(expected, bars=bars)
            expected = expected if accepted else None
        id_ = ids[position]
        if not id_:
            id_ = digest(text, expected)[:12]
            seen[id_] += 1
            id_ += f"-{seen[id_]}" if seen[id_] > 1 else ""
        first_outputs, samples = outputs_and_samples(outputs[position])
        cases.append(
            Case(
                id=id_,
                input=text,
                expected=expected,
                metadata={name: row[at] or "" for name, at in metadata.items()},
                outputs=first_outputs,
                accepted=accepted,
                messages=conversation(text),
                checks=tuple(row[place[c]] for c in checks if row[place[c]].strip()),
                position=position,
                samples=samples,
            )
        )
    return cases


def _metadata_name(column: str, table: Table) -> str:
    if not column.lower().startswith(header_names.METADATA_PREFIX):
        return column
    name = column[len(header_names.METADATA_PREFIX) :].removesuffix("[]").strip()
    return column if name in table.columns or not name else name


def _is_group(cases: list[Case], column: str) -> bool:
    values = set()
    for case in cases:
        values.add(case.metadata[column].strip().casefold())
        if len(values) > MAX_GROUPS:
            return False
    return len(values) > 1 and max(map(len, values)) <= 100


def warnings_for(dataset: Dataset, scored: Collection[str]) -> list[str]:
    """The dataset's warnings, without those about recorded outputs that are not `scored`."""
    others = tuple(
        problem.format(name)
        for name in dataset.outputs
        if name not in scored
        for problem in (_NO_OUTPUT, _EMPTY_OUTPUT)
    )
    return [warning for warning in dataset.warnings if not warning.startswith(others)]


def _suspects(cases: list[Case], columns: Columns, outputs: tuple[str, ...]) -> list[str]:
    inputs = Counter(case.input.strip() for case in cases)
    found = {
        "Empty input": [c.id for c in cases if not c.input.strip()],
        "Same input as another case": [
            c.id for c in cases if c.input.strip() and inputs[c.input.strip()] > 1
        ],
        "No expected answer": [c.id for c in cases if columns.expected and c.expected is None],
    }
    for model in outputs:
        found[_NO_OUTPUT.format(model)] = [c.id for c in cases if model not in c.outputs]
        found[_EMPTY_OUTPUT.format(model)] = [
            c.id for c in cases if not c.outputs.get(model, "x").strip()
        ]
    return [
        f"{problem}: {count(len(ids), 'case')} ({listing(ids, 5)})."
        for problem, ids in found.items()
        if ids
    ]
