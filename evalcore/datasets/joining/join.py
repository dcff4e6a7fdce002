"""Taking several files through the steps of a join."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from evalcore.datasets.builder import Draft, Part, build, build_from, read_part
from evalcore.datasets.joining import findings
from evalcore.datasets.joining.answers import AnswerGatherer
from evalcore.datasets.joining.case_columns import check_expected, check_relevant_ids, merge_columns
from evalcore.datasets.joining.dataset_name import dataset_name
from evalcore.datasets.joining.files import (
    ChosenTable,
    ReadFile,
    check_for_copies,
    own_folders,
    told_apart,
)
from evalcore.datasets.joining.keyed_files import KeyedFile
from evalcore.datasets.joining.likeness import unread_scores_warning
from evalcore.datasets.joining.links import Link, find_links
from evalcore.datasets.joining.match_choices import BY_POSITION
from evalcore.datasets.joining.matching import Matcher
from evalcore.datasets.joining.merged_part import merged_part
from evalcore.datasets.joining.model_names import aliases, name_models
from evalcore.datasets.joining.roles import guess_files
from evalcore.records.columns import ColumnRole, Columns
from evalcore.records.doubts import DoubtError
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import count, listing


@dataclass(frozen=True)
class JoinedFile:
    """What one file gave to a dataset.

    Attributes:
        name: The file's name, told apart from any other of the same name.
        holds: What it is a file of.
        cases: How many cases it has.
        unmatched: The id or the input of each that matches no row of the files it was joined to.
        models: The present name of each of its models, by the name that it has by default.
        output_columns: The columns that hold its answers.
        aliases: The present name of a model, by each name that a user may mean it by.
    """

    name: str
    holds: Literal["questions", "answers", "scores"]
    cases: int
    unmatched: tuple[str, ...] = ()
    models: dict[str, str] = field(default_factory=dict)
    output_columns: tuple[str, ...] = ()
    aliases: dict[str, str] = field(default_factory=dict)

    @property
    def matched(self) -> int:
        """How many of its cases are not `unmatched`."""
        return self.cases - len(self.unmatched)


@dataclass(frozen=True)
class Joined:
    """A dataset, and how it was made of files.

    Attributes:
        draft: The dataset.
        match: The column on which the files were matched. It is empty if none were.
        files: What each file gave, in the order in which they were given.
    """

    draft: Draft
    match: str
    files: tuple[JoinedFile, ...]


def join_files(
    files: Sequence[ChosenTable],
    name: str | None = None,
    match: str | None = None,
    *,
    keep_unanswered: bool = False,
) -> Joined:
    """Make a dataset of one file or several, and say how they were joined.

    Args:
        files: The files. Their order is that of the models, and changes nothing else.
        name: The dataset's name. By default it is made from the files' names.
        match: The column to match on, or `BY_POSITION`. By default it is an id, or else the input.
        keep_unanswered: Whether to keep the questions that no model answered even if they are most
            of them. Otherwise the models are then taken to have answered a sample.

    Raises:
        DoubtError: The user must first say how a file is to be read.
        MatchError: The user must first say on what the files match.
        EvalcoreError: The files do not make a dataset.
    """
    if not files:
        raise EvalcoreError("Give at least one file.")
    if len(files) == 1:
        return _of_one_file(files[0], name)
    read, links = _read(told_apart(files), match)
    ordered = [read[index] for index in links]
    warnings = check_for_copies(read)
    for file in read:
        warnings += unread_scores_warning(file.given.table, file.columns)
    matcher = Matcher(read)
    matcher.match(links)
    warnings += name_models(read)
    groups = findings.linked_groups(read, links)
    findings.require_fit(read, groups)

    columns = merge_columns(ordered, matcher.case_count)
    answers = AnswerGatherer(columns, matcher.case_count)
    answers.add(read)
    part = merged_part(read, groups, columns, answers)
    part.table.notes[:0] = findings.reading_notes(read, links)

    unmatched: dict[ReadFile, list[str]] = {}
    for group in groups:
        unmatched |= findings.unmatched_rows(group)
    for file in ordered:
        if unmatched[file]:
            left_out = None in file.cases
            warnings.append(findings.unmatched_warning(file, unmatched[file], left_out=left_out))
    labels = part.table.values(part.columns.id or part.columns.input or "")
    warnings += [*matcher.warnings, *check_expected(columns, labels)]
    part.table.warnings[:0] = [*warnings, *check_relevant_ids(columns, labels)]
    if not keep_unanswered:
        part = _without_unanswered(part, labels)
    return Joined(
        draft=_draft(part, name or dataset_name(ordered), read),
        match=findings.match_column(read, links),
        files=tuple(_summary(file, unmatched[file]) for file in read),
    )


def _draft(part: Part, name: str, files: Sequence[ReadFile]) -> Draft:
    """Build the joined dataset. A doubt about a scale is put to the first file with scores."""
    try:
        draft = build_from(part, name)
    except DoubtError as error:
        file = next((each for each in files if each.columns.having("score", "grade")), files[0])
        raise DoubtError([replace(doubt, file=file.name) for doubt in error.doubts]) from None
    # The first file's model is A, also if it has no answer to the first case.
    models = tuple(model for model in part.columns.outputs or () if model in draft.dataset.outputs)
    return replace(draft, dataset=draft.dataset.replace(outputs=models))


def _of_one_file(file: ChosenTable, name: str | None) -> Joined:
    draft = build(file.table, file.chosen, name or file.stem)
    dataset = draft.dataset
    old_names = {new.strip(): old for old, new in file.chosen.model_names.items()}
    models = {old_names.get(model, model): model for model in dataset.outputs}
    summary = JoinedFile(
        name=file.table.name,
        holds=_holds(dataset.columns, models),
        cases=dataset.size,
        models=models,
        output_columns=dataset.columns.outputs or (),
        aliases=models,
    )
    return Joined(draft, match="", files=(summary,))


def _read(
    files: Sequence[ChosenTable], match: str | None
) -> tuple[list[ReadFile], dict[int, list[Link]]]:
    """Settle each file's roles, find what links the files, and read their cases and answers."""
    guesses = guess_files(files, match)
    if doubts := [doubt for guess in guesses for doubt in guess.doubts]:
        raise DoubtError(doubts)
    keyed = [KeyedFile(file, guess.columns) for file, guess in zip(files, guesses, strict=True)]
    links = find_links(keyed, match)
    read = []
    for index, folder in enumerate(own_folders(files)):
        own_keys = [link.column for link in links[index]]
        own_keys += [
            link.target_column for each in links.values() for link in each if link.target == index
        ]
        # The models are renamed later, once those of all the files are known.
        columns = _with_key_as_id(keyed[index], own_keys).replace(model_names={})
        read.append(ReadFile(files[index], read_part(files[index].table, columns), folder))
    # Where the questions are kept says nothing about what sets the models' folders apart.
    with_models = [file for file in read if file.models]
    if len(with_models) > 1:
        folders = own_folders([file.given for file in with_models])
        for file, folder in zip(with_models, folders, strict=True):
            file.folder = folder
    return read, links


def _with_key_as_id(file: KeyedFile, key_columns: Iterable[str]) -> Columns:
    """Make the column on which a file is matched its id, so that its rows are gathered by that."""
    columns = file.columns
    key = next((name for name in key_columns if name not in ("", BY_POSITION)), None)
    if key is None or columns.role_of(key).role != "other":
        return columns
    if columns.input and (file.file.chosen.id is not None or key not in file.id_ranks):
        return columns
    if columns.id:
        columns = columns.with_role(columns.id, ColumnRole(role="other"))
    return columns.with_role(key, ColumnRole(role="id"))


def _without_unanswered(part: Part, labels: Sequence[str]) -> Part:
    """Leave out the questions that nobody answered, if several models answered only a sample."""
    answered = [index for index, recorded in enumerate(part.outputs) if recorded]
    if len(part.columns.outputs or ()) < 2 or 2 * len(answered) >= len(part.outputs):
        return part
    unanswered = [
        label for label, recorded in zip(labels, part.outputs, strict=True) if not recorded
    ]
    warning = (
        f"The models answered {len(answered):,} of {count(len(labels), 'question')}. Left out those "
        f"that none of them answered: {listing(unanswered, 5)}."
    )
    table = replace(
        part.table,
        rows=[part.table.rows[index] for index in answered],
        lines=[part.table.line(index) for index in answered],
        warnings=[warning, *part.table.warnings],
    )
    return replace(
        part,
        table=table,
        outputs=[part.outputs[index] for index in answered],
        origins=tuple(origin.with_cases(answered) for origin in part.origins),
    )


def _holds(
    columns: Columns, models: Mapping[str, str]
) -> Literal["questions", "answers", "scores"]:
    if columns.outputs:
        return "answers"
    return "scores" if models else "questions"


def _summary(file: ReadFile, unmatched: Sequence[str]) -> JoinedFile:
    return JoinedFile(
        name=file.name,
        holds=_holds(file.columns, file.names),
        cases=len(file.cases),
        unmatched=tuple(unmatched),
        models={file.default_names[model]: name for model, name in file.names.items()},
        output_columns=file.columns.outputs or (),
        aliases={
            alias: name for model, name in file.names.items() for alias in aliases(file, model)
        },
    )
