"""Putting the merged columns and the gathered answers together, as if they came from one file."""

from collections import Counter
from collections.abc import Sequence

from evalcore.datasets.builder import Part
from evalcore.datasets.choices import read_choice
from evalcore.datasets.joining import names
from evalcore.datasets.joining.answers import AnswerGatherer
from evalcore.datasets.joining.case_columns import MergedColumn
from evalcore.datasets.joining.files import ReadFile, share_no_case
from evalcore.datasets.places import Origin
from evalcore.datasets.roles import vocabulary
from evalcore.datasets.table import Table
from evalcore.records.columns import ROLES, ColumnRole, Columns
from evalcore.records.text import count, fold, listing

_FILE_COLUMNS = ("file", "source file", "joined file")


def merged_part(
    files: Sequence[ReadFile],
    groups: Sequence[Sequence[ReadFile]],
    columns: Sequence[MergedColumn],
    answers: AnswerGatherer,
) -> Part:
    """Make the joined table of cases, with its roles and its answers.

    Args:
        files: The files, in the order in which they were given.
        groups: The same files, in groups that share no case.
        columns: The merged columns.
        answers: The gathered answers.
    """
    by_role = {column.role: column.name for column in columns}
    cells = {
        column.name: [cell or "" for cell in column.cells]
        for column in columns
        if column.stays_with_cases
    }
    notes = _of_each_file([(file, file.part.table.notes) for file in files]) + answers.notes
    warnings = _of_each_file([(file, file.part.table.warnings) for file in files])
    origins = _origins(groups, len(answers.outputs))
    if id_column := by_role.get("id"):
        cells[id_column] = _distinct_ids(cells[id_column], origins)
    roles = {
        column.name: ColumnRole(role=column.role)
        for column in columns
        if column.role not in ("id", "input", "expected")
    }
    roles |= _roles_of_pairs(files)
    if len(set(origins)) > 1:
        taken = {fold(column.name) for column in columns}
        name = next((each for each in _FILE_COLUMNS if fold(each) not in taken), "file of the case")
        cells[name] = origins
        roles[name] = ColumnRole(role="other")
        sentence = (
            f"The files share no case, so they are stacked as {count(len(set(origins)), 'part')} of "
            f"one table. The column “{name}” says which part a case is from."
        )
        # Unnamed answers in separate files could also have been meant as different models.
        is_a_guess = any(file.has_answers and not file.columns.model for file in files)
        if is_a_guess and len(groups) == len(files):
            if len({name for file in files for name in file.names.values()}) == 1:
                warnings.append(f"{sentence} Their answers count as those of one model.")
            else:
                notes.append(f"{sentence} A model's name means the same model in every file.")
        else:
            notes.append(sentence)
    if own := [column.name_in_answers for column in columns if column.goes_with_answers]:
        notes.append(f"Each answer has its own {listing(own)}.")

    with_answers_first = sorted(files, key=lambda file: not file.has_answers)
    models = dict.fromkeys(name for file in with_answers_first for name in file.names.values())
    roles |= _choices_by_name(files, columns)
    table = Table(
        name=" and ".join(file.name for file in files[:3]),
        columns=list(cells),
        rows=[list(row) for row in zip(*cells.values(), strict=True)],
        notes=notes,
        warnings=[*warnings, *answers.warnings],
        list_columns=frozenset(
            column.name
            for column in columns
            if any(name in file.part.table.list_columns for file, name in column.holders.items())
        ),
        tool=_tool(files, cells.get(by_role.get("expected", ""), [])),
    )
    merged = Columns(
        input=by_role.get("input", ""),
        expected=by_role.get("expected", ""),
        id=by_role.get("id", ""),
        outputs=tuple(models),
        model="",
        several_answers=any(
            file.columns.several_answers for file in files if file.columns.expected
        ),
        roles=roles | answers.roles,
        scales=answers.scales,
        complete=ROLES,
        model_names=_former_names(files),
    )
    return Part(
        table=table, columns=merged, outputs=answers.outputs, origins=tuple(map(_origin, files))
    )


def _origin(file: ReadFile) -> Origin:
    return Origin(
        file.part.table,
        rows={case: row for row, case in enumerate(file.cases) if case is not None},
        models={name: model for model, name in file.names.items()},
    )


def _tool(files: Sequence[ReadFile], expected: Sequence[str]) -> str:
    """The tool whose export the dataset is. Its own results then grade the answers.

    If only expected answers can grade all the models alike, it is no tool's.
    """
    scores: dict[str, set[str]] = {}
    for file in files:
        for model in file.names.values():
            scores.setdefault(model, set()).update(file.columns.names_of("score"))
    share_a_score = bool(scores) and bool(set.intersection(*scores.values()))
    if not share_a_score and 2 * sum(map(bool, expected)) > len(expected):
        return ""
    scored = [file for file in files if file.columns.having("score")]
    tools = {file.part.table.tool for file in scored or files if file.models}
    return " and ".join(sorted(tools)) if all(tools) else ""


def _former_names(files: Sequence[ReadFile]) -> dict[str, str]:
    """Each model's present name, by the other names that a choice or a command may mean it by."""
    meanings: dict[str, set[str]] = {}
    for file in files:
        for model, name in file.names.items():
            olds = [model, file.default_names[model]]
            if len(file.models) == 1 and file.given.only_outputs:
                olds.append(file.given.stem)
            if file.given.is_stored:
                olds += [
                    old for old, new in file.given.table.known.model_names.items() if new == model
                ]
            for old in olds:
                # A file's only column of outputs is often named like that of the file it is added to.
                if not (old == model and file.given.only_outputs and old in meanings):
                    meanings.setdefault(old, set()).add(name)
    return {old: min(new) for old, new in meanings.items() if len(new) == 1 and old not in new}


def _choices_by_name(
    files: Sequence[ReadFile], columns: Sequence[MergedColumn]
) -> dict[str, ColumnRole]:
    """Find the columns, in files without answers, that name the model with the better answer."""
    known = {
        fold(name)
        for file in files
        for name in (*file.names.values(), *file.default_names.values())
    }
    roles = {}
    for column in columns:
        is_named_so = not vocabulary.CHOICE.isdisjoint(vocabulary.split_words(column.name))
        is_free = column.role == "other" and not any(
            file.models or name in file.given.chosen.roles for file, name in column.holders.items()
        )
        if is_named_so and is_free and column.stays_with_cases:
            winners = {
                fold(cell)
                for cell in column.cells
                if cell and read_choice(cell) not in (None, "tie")
            }
            if winners and winners <= known:
                roles[column.name] = ColumnRole(role="choice")
    return roles


def _roles_of_pairs(files: Sequence[ReadFile]) -> dict[str, ColumnRole]:
    """The roles of the columns that hold a choice between two answers, or name their models."""
    roles: dict[str, ColumnRole] = {}
    for file in files:
        for column in file.columns.having("choice", "model"):
            given = file.columns.roles[column]
            roles.setdefault(column, given.replace(of=file.names.get(given.of, given.of)))
    return roles


def _of_each_file(sentences: Sequence[tuple[ReadFile, Sequence[str]]]) -> list[str]:
    """Put the names of its files before each sentence from reading them."""
    files: dict[str, list[str]] = {}
    for file, of_file in sentences:
        for sentence in of_file:
            files.setdefault(sentence, []).append(file.name)
    return [
        f"{each[0] if len(each) == 1 else count(len(each), 'file')}: {sentence}"
        for sentence, each in files.items()
    ]


def _origins(groups: Sequence[Sequence[ReadFile]], case_count: int) -> list[str]:
    """For each case, the part of the table that it is from. All are equal if there is one part."""
    origins = [""] * case_count
    for group in groups:
        questions = [file for file in group if file.columns.input and not file.models]
        label = names.shared_part([file.label for file in group]) if len(group) > 1 else ""
        if names.is_generic(label):
            label = group[0].label
        for file in group:
            for case in file.case_set:
                origins[case] = origins[case] or label
        # One file of answers can link files of questions that are themselves parts.
        if len(questions) > 1 and share_no_case(questions):
            for file in questions:
                for case in file.case_set:
                    origins[case] = file.label
    return origins


def _distinct_ids(cells: Sequence[str], origins: Sequence[str]) -> list[str]:
    """Put its part before each id if the parts reuse ids, and number any that still repeat."""
    ids = [cell.strip() for cell in cells]
    given = [each for each in ids if each]
    if len(set(given)) == len(given):
        return ids
    if len(set(origins)) > 1:
        ids = [each and f"{origin}/{each}" for each, origin in zip(ids, origins, strict=True)]
    seen: Counter[str] = Counter()
    for index, each in enumerate(ids):
        seen[each] += 1
        if each and seen[each] > 1:
            ids[index] = f"{each} ({seen[each]})"
    return ids
