"""Saying how the files were joined and what did not match, and refusing files that do not fit."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations

from evalcore.datasets.joining import keys
from evalcore.datasets.joining.files import ReadFile
from evalcore.datasets.joining.links import Link
from evalcore.datasets.joining.match_choices import BY_POSITION, MatchError, match_choices
from evalcore.records.text import count, listing

_TOO_MANY_FOR_CHANCE = 6
_SAMPLE_ROWS = 20
_MOST_NOTES = 10


def linked_groups(
    files: Sequence[ReadFile], links: Mapping[int, Sequence[Link]]
) -> list[list[ReadFile]]:
    """Group the files that are linked to each other. The groups have no case in common."""
    groups: list[list[ReadFile]] = []
    for index, of_file in links.items():
        file = files[index]
        targets = [files[link.target] for link in of_file]
        sharing = [target for target in targets if not target.case_set.isdisjoint(file.case_set)]
        touched = [group for group in groups if any(target in group for target in sharing)]
        if not touched:
            groups.append([file])
            continue
        first, *rest = touched
        first += [*(other for group in rest for other in group), file]
        groups = [group for group in groups if group not in rest]
    return groups


def require_fit(files: Sequence[ReadFile], groups: Sequence[Sequence[ReadFile]]) -> None:
    """Refuse groups of files that share no case, unless they can be parts of one table."""
    for group, other in combinations(groups, 2):
        models, other_models = (
            {name for file in each for name in file.names.values()} for each in (group, other)
        )
        if not group[0].case_set or not other[0].case_set:
            fits = False
        elif models and other_models:
            fits = not models.isdisjoint(other_models)
        else:
            # Questions that nobody answered fit beside others, but not beside stray answers.
            fits = not any(each[0].models for each in (group, other))
        if fits and _line_up(group[0], other[0]):
            problem = (
                f"{_why_not_stacked(group[0], other[0])} If they ask different questions, keep each "
                "as a dataset of its own, and make a suite of those."
            )
            raise MatchError(problem, match_choices([file.given for file in files]))
        if not fits:
            choices = match_choices([file.given for file in files])
            raise MatchError(_why_apart(group[0], other[0]), choices)


def _line_up(file: ReadFile, other: ReadFile) -> bool:
    """Whether two files of answers have, by row or by id, the same expected answer or question."""
    if not (file.has_answers and other.has_answers) or len(file.cases) != len(other.cases):
        return False
    if file.columns.expected and other.columns.expected:
        ours, theirs = (
            each.part.table.values(each.columns.expected or "") for each in (file, other)
        )
        by_id = set(zip(_ids(file), ours, strict=False))
        agree_by_id = bool(by_id) and by_id == set(zip(_ids(other), theirs, strict=False))
        is_telling = len(set(ours)) > 1 and len(ours) >= _TOO_MANY_FOR_CHANCE
        return is_telling and (ours == theirs or agree_by_id)
    ours, theirs = (keys.question_keys(each.part.table, each.columns) for each in (file, other))
    wording, other_wording = keys.Wording(ours), keys.Wording(theirs)
    pairs = list(zip(ours[:_SAMPLE_ROWS], theirs, strict=False))
    return 2 * sum(keys.same_question(a, wording, b, other_wording) for a, b in pairs) > len(pairs)


def _why_not_stacked(file: ReadFile, other: ReadFile) -> str:
    if _shared_ids(file, other):
        return _why_apart(file, other)
    return (
        f"{file.name} and {other.name} share no id and no input, but their rows seem to be about "
        "the same cases."
    )


def _why_apart(file: ReadFile, other: ReadFile) -> str:
    both = f"{file.name} and {other.name}"
    if ids := _shared_ids(file, other):
        if file.columns.input and other.columns.input:
            asked = " and ".join(
                f"{listing([keys.text_key(_input_of(each, ids[0]))])} in {each.name}"
                for each in (file, other)
            )
            return f"{both} have the same ids, but other questions: the id “{ids[0]}” is {asked}."
        return (
            f"The ids of {both} may not mean the same cases: they only number the rows, start at "
            "different numbers, or have other expected answers."
        )
    examples = "; ".join(
        f"{each.name} has {listing(map(each.row_label, range(min(2, len(each.cases)))))}"
        for each in (file, other)
    )
    return (
        f"No row of {other.name} matches one of {file.name}, by its id or its input ({examples})."
    )


def _ids(file: ReadFile) -> list[str]:
    if not file.columns.id:
        return []
    return [keys.id_key(cell) for cell in file.part.table.values(file.columns.id)]


def _shared_ids(file: ReadFile, other: ReadFile) -> list[str]:
    other_ids = set(_ids(other))
    return [each for each in _ids(file) if each and each in other_ids]


def _input_of(file: ReadFile, case_id: str) -> str:
    return file.part.table.values(file.columns.input or "")[_ids(file).index(case_id)]


def unmatched_rows(group: Sequence[ReadFile]) -> dict[ReadFile, list[str]]:
    """For each of some linked files, the labels of the rows that match no row of another."""
    holders = Counter(case for file in group for case in file.case_set)
    return {
        file: [
            file.row_label(row)
            for row, case in enumerate(file.cases)
            if case is None or (holders[case] == 1 and len(group) > 1)
        ]
        for file in group
    }


def unmatched_warning(file: ReadFile, labels: Sequence[str], *, left_out: bool) -> str:
    """Say which rows of a file match nothing, and what became of them."""
    rows = f"{count(len(labels), 'row')} of {file.name}"
    verb = "matches" if len(labels) == 1 else "match"
    if left_out:
        return f"Left out {rows} that {verb} no case: {listing(labels, 5)}."
    return f"{rows} {verb} no row of another file: {listing(labels, 5)}."


def match_column(files: Sequence[ReadFile], links: Mapping[int, Sequence[Link]]) -> str:
    """The column on which the first two files were matched, as the earlier of them names it."""
    for of_file in links.values():
        for link in of_file:
            return link.target_column or files[link.target].columns.input or ""
    return ""


def reading_notes(files: Sequence[ReadFile], links: Mapping[int, Sequence[Link]]) -> list[str]:
    """A sentence for each file: what it holds, and on what it was matched."""
    notes = []
    for index, of_file in links.items():
        file = files[index]
        note = f"{file.name}: {count(len(file.cases), 'case')}"
        if file.models:
            held = "answers" if file.has_answers else "scores"
            note += f" with the {held} of {listing(file.names.values(), 5)}"
        if of_file:
            link = of_file[0]
            column = link.column or file.columns.input
            key = f"by {BY_POSITION}" if column == BY_POSITION else f"on “{column}”"
            note += f", matched to {files[link.target].name} {key}"
        notes.append(f"{note}.")
    if len(notes) > _MOST_NOTES:
        return [*notes[:_MOST_NOTES], f"And {count(len(notes) - _MOST_NOTES, 'more file')}."]
    return notes
