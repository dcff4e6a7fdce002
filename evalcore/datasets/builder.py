"""Turning a table into cases, and describing the dataset that they make."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from pydantic_core import to_json

from evalcore.datasets import header_names
from evalcore.datasets.case_identity import complete_cases, with_parts
from evalcore.datasets.case_warnings import case_warnings
from evalcore.datasets.column_roles import guess_roles
from evalcore.datasets.expected_answers import ExpectedReader
from evalcore.datasets.expected_calls import cases_expect_calls
from evalcore.datasets.layouts import Outputs, split_outputs, with_model_names
from evalcore.datasets.option_notation import notation_notes
from evalcore.datasets.places import Origin
from evalcore.datasets.retrieval import describe_retrieval, id_columns, retrieval_warnings
from evalcore.datasets.samples import with_no_call_answers
from evalcore.datasets.scores.maximums import with_maximums
from evalcore.datasets.scores.scales import settle_scales
from evalcore.datasets.scores.ticks import with_ticks_spelled_out
from evalcore.datasets.sheets.formatted_cells import with_exact_figures
from evalcore.datasets.sheets.totals import without_totals
from evalcore.datasets.table import Table
from evalcore.records.columns import ID_ROLES, Columns
from evalcore.records.conversations import conversation
from evalcore.records.datasets import Case, Dataset, outputs_and_samples
from evalcore.records.doubts import DoubtError
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.text import digest, listing

MAX_GROUPS = 60
"""A metadata column with more values than this is not scanned for slices."""
_MAX_GROUP_NAME_CHARS = 100


@dataclass(frozen=True)
class Draft:
    """A dataset that is not stored yet.

    Attributes:
        dataset: Its name, columns and warnings.
        cases: Its cases, in order.
    """

    dataset: Dataset
    cases: list[Case]

    def named(self, name: str) -> "Draft":
        """The same dataset under another name. An "@" is replaced, because it marks a version."""
        return Draft(self.dataset.replace(name=name.replace("@", "-")), self.cases)


@dataclass(frozen=True)
class Part:
    """What one file gives to a dataset.

    Attributes:
        table: A row for each case, without the columns that go with the answers.
        columns: The roles of the file's columns.
        outputs: For each row, the samples of each model, under the names that the user gave.
        origins: If it was joined from several files, where each of them has the cases.
    """

    table: Table
    columns: Columns
    outputs: Outputs
    origins: tuple[Origin, ...] = ()


def build(table: Table, chosen: Columns | None = None, name: str | None = None) -> Draft:
    """Make a dataset of a table.

    Args:
        table: The cases, and any outputs that are recorded beside them.
        chosen: The roles that the user gave to columns. The others are guessed.
        name: The dataset's name. By default it is the file's.

    Raises:
        DoubtError: The user must first say how the table is to be read.
    """
    guess = guess_roles(table, chosen or Columns())
    if guess.doubts:
        raise DoubtError(guess.doubts)
    return build_from(read_part(table, guess.columns), name)


def read_part(table: Table, columns: Columns) -> Part:
    """Take the answers out of a table whose columns have their roles."""
    table = with_exact_figures(without_totals(table, columns), columns)
    table, outputs = split_outputs(with_ticks_spelled_out(table, columns), columns)
    return Part(table, columns, with_model_names(outputs, columns.model_names))


def build_from(part: Part, name: str | None = None) -> Draft:
    """Make a dataset of one file's part, or of the parts of several files once they are joined."""
    table, columns = part.table, part.columns
    if not columns.input and not any(part.outputs):
        raise EvalcoreError(f"{table.name} has no column of inputs. Choose one ({Hint.INPUT}).")
    warnings = list(table.warnings)
    settings = [column for column in table.columns if header_names.PROMPTFOO_SETTING.match(column)]
    if settings:
        warnings.append(f"Not applied, and kept as metadata: promptfoo's {listing(settings)}.")
    models = list(dict.fromkeys(model for recorded in part.outputs for model in recorded))
    outputs, maximum_notes = with_maximums(table, columns, part.outputs)
    cases = _cases(table, columns, given_ids(table, columns), outputs)
    origins = part.origins or [_only_origin(part, models)]
    cases, columns = complete_cases(table.name, cases, columns, origins)
    return describe(
        name=(name or table.stem).strip().replace("@", "-"),
        cases=cases,
        columns=columns,
        notes=[*table.notes, *notation_notes(columns), *maximum_notes],
        warnings=warnings,
        order=models,
        tool=table.tool,
        origins=origins,
    )


def _only_origin(part: Part, models: Sequence[str]) -> Origin:
    old_names = {new.strip(): old for old, new in part.columns.model_names.items()}
    return Origin(
        part.table,
        rows={index: index for index in range(len(part.table.lines))},
        models={model: old_names.get(model, model) for model in models},
    )


def describe(
    name: str,
    cases: list[Case],
    columns: Columns,
    notes: list[str],
    warnings: list[str],
    order: Sequence[str] = (),
    tool: str = "",
    *,
    origins: Sequence[Origin] = (),
) -> Draft:
    """Work out all that a dataset says about its cases.

    Args:
        name: The dataset's name.
        cases: Its cases.
        columns: The roles that the columns of its file had.
        notes: Sentences that say where the cases came from.
        warnings: Warnings from reading them. Those about the cases themselves are added here.
        order: The order in which to list the models that have recorded outputs.
        tool: The tool whose export they came from.
        origins: The files that they came from, whose row numbers the warnings give.
    """
    if not cases:
        raise EvalcoreError("A dataset needs at least one case.")
    cases = with_parts(cases, columns)
    expects_calls = cases_expect_calls(cases, columns.expected)
    cases = [with_no_call_answers(case, expects_calls=expects_calls) for case in cases]
    models = _recorded_models(cases, order)
    metadata = tuple(cases[0].metadata)
    scales = settle_scales(name, cases, columns, is_export=bool(tool), origins=origins)
    retrieval = describe_retrieval(cases, columns, models)
    dataset = Dataset(
        name=name or "dataset",
        created_at=datetime.now(UTC),
        size=len(cases),
        columns=scales.columns,
        scores=scales.scores,
        grades=scales.grades,
        metadata=metadata,
        outputs=models,
        answer_columns=_answer_columns(cases),
        without_text=_without_text(cases, models),
        retrieval=retrieval,
        tool=tool,
        repeats=_most_repeats(cases),
        groups=tuple(name for name in metadata if _can_slice_by(cases, columns, name)),
        has_checks=any(case.checks for case in cases),
        expects_calls=expects_calls,
        reading=tuple(notes),
        warnings=(
            *warnings,
            *scales.warnings,
            *retrieval_warnings(columns, retrieval),
            *case_warnings(cases, columns, models, origins, expects_calls=expects_calls),
        ),
        fingerprint=scales.added_to(_fingerprint(cases, columns, tool)),
        cases_fingerprint=digest(*sorted(case.key for case in cases)),
    )
    return Draft(dataset, cases)


def _recorded_models(cases: list[Case], order: Sequence[str]) -> tuple[str, ...]:
    """The models that have an output or an error: those in `order` first, and then the rest."""
    present = dict.fromkeys(model for case in cases for model in case.outputs | case.samples)
    ordered = [model for model in order if model in present]
    return tuple(dict.fromkeys([*ordered, *present]))


def _answer_columns(cases: list[Case]) -> tuple[str, ...]:
    """The names of the columns that belong to recorded answers."""
    names: dict[str, None] = {}
    for case in cases:
        for samples in case.samples.values():
            for sample in samples:
                names.update((name, None) for name, _ in sample.columns)
    return tuple(names)


def _without_text(cases: list[Case], models: tuple[str, ...]) -> tuple[str, ...]:
    """The models of which only scores are recorded."""
    return tuple(
        model
        for model in models
        if not any(sample.has_text for case in cases for sample in case.recorded(model))
    )


def _most_repeats(cases: list[Case]) -> dict[str, int]:
    """For each model with several samples of some case, the most that any case has."""
    repeats: dict[str, int] = {}
    for case in cases:
        for model, samples in case.samples.items():
            if len(samples) > 1:
                repeats[model] = max(len(samples), repeats.get(model, 0))
    return repeats


def _fingerprint(cases: list[Case], columns: Columns, tool: str) -> str:
    """Hash the cases, their recorded outputs, and the roles that the cases themselves do not show.

    What is empty is left out, so that the hash matches those stored without such fields.
    """
    hasher = hashlib.sha256(to_json([columns.input, columns.expected, columns.id]))
    for role in ("instruction", "system", "context", "tools", "option", "choice", *ID_ROLES):
        if names := columns.names_of(role):
            hasher.update(to_json([role, names]))
    if sides := [columns.roles[name].of for name in columns.having("choice")]:
        hasher.update(to_json(sides))
    hasher.update(tool.encode())
    hasher.update((columns.expected_as or "").encode())
    derived = {"parts", "shares_input"}
    derived_and_samples = {*derived, "samples"}
    for case in cases:
        hasher.update(to_json(case, exclude=derived if case.samples else derived_and_samples))
    return hasher.hexdigest()


def given_ids(table: Table, columns: Columns) -> list[str]:
    """The id that the file gives each row, or "" where it gives none."""
    if not columns.id:
        return [""] * len(table.rows)
    ids = [cell.strip() for cell in table.values(columns.id)]
    first_rows: dict[str, int] = {}
    for index, case_id in enumerate(ids):
        if case_id and case_id in first_rows:
            raise EvalcoreError(
                f"{table.name}: the id “{case_id}” is in {table.places([first_rows[case_id], index])}. "
                f"Give each case its own id, or use no id column ({Hint.NO_ID})."
            )
        first_rows[case_id] = index
    return ids


def _cases(table: Table, columns: Columns, ids: list[str], outputs: Outputs) -> list[Case]:
    indexes = {name: index for index, name in enumerate(table.columns)}
    expected_reader = ExpectedReader(table, columns)
    check_columns = [
        name
        for name in table.columns
        if header_names.CHECK.fullmatch(name) and name != columns.expected
    ]
    used = {columns.input, columns.id, *expected_reader.columns, *check_columns}
    metadata_indexes = {
        _metadata_name(name, table): index for name, index in indexes.items() if name not in used
    }

    def filled_cells(row: list[str], names: list[str]) -> list[str]:
        return [row[indexes[name]] for name in names if row[indexes[name]].strip()]

    cases = []
    for position, row in enumerate(table.rows):
        if columns.input:
            text = row[indexes[columns.input]] or ""
        else:
            # Cases with the same input count as one question, so each needs a text of its own.
            text = f"Case {ids[position] or position + 1}"
        expected, accepted = expected_reader.read(row)
        first_outputs, samples = outputs_and_samples(outputs[position])
        cases.append(
            Case(
                id=ids[position],
                input=text,
                expected=expected,
                metadata={name: row[index] or "" for name, index in metadata_indexes.items()},
                outputs=first_outputs,
                accepted=accepted,
                messages=conversation(text),
                checks=tuple(filled_cells(row, check_columns)),
                position=position,
                samples=samples,
            )
        )
    return cases


def _metadata_name(column: str, table: Table) -> str:
    """Remove the prefix that marks a column as metadata, unless the name would then clash."""
    if not column.lower().startswith(header_names.METADATA_PREFIX):
        return column
    name = column[len(header_names.METADATA_PREFIX) :].removesuffix("[]").strip()
    if not name or name in table.columns:
        return column
    return name


def _can_slice_by(cases: list[Case], columns: Columns, column: str) -> bool:
    """Whether a metadata column has a few short values, and so splits the cases into groups."""
    if columns.role_of(column).role in ("choice", "option", "tools"):
        return False
    if column in id_columns(columns, *ID_ROLES):
        return False
    values = set()
    for case in cases:
        values.add(case.metadata[column].strip().casefold())
        if len(values) > MAX_GROUPS:
            return False
    return len(values) > 1 and max(map(len, values)) <= _MAX_GROUP_NAME_CHARS
