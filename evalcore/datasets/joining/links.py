"""Finding the columns on which the rows of two files are the same cases."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from evalcore.datasets.joining import keys
from evalcore.datasets.joining.keyed_files import KeyedFile
from evalcore.datasets.joining.match_choices import BY_POSITION, MatchError, match_choices
from evalcore.datasets.nesting.path_columns import add_path_columns
from evalcore.records.text import find_name, fold

SMALL_OVERLAP = 0.2
"""Files that share less than this part of the smaller one's cases can be parts of one table."""
_NEARLY_ALL = 0.9
_SAMPLE_IDS = 60


@dataclass(frozen=True)
class Link:
    """How the rows of a file find their cases in an earlier file.

    Attributes:
        target: The earlier file's place among those given.
        column: The file's column. It is empty for a match on the whole question, or `BY_POSITION`.
        target_column: The same for the earlier file.
        is_trusted: Whether rows match even where their questions have nothing in common.
        form: In a match on the whole question, how much of it must be equal.
    """

    target: int
    column: str = ""
    target_column: str = ""
    is_trusted: bool = False
    form: keys.Form = "text"


class _SharedIds(NamedTuple):
    """A column in each of two files, and the values that both have."""

    column: str
    target_column: str
    values: list[str]
    rank: tuple[int, int]


def joining_order(files: Sequence[KeyedFile]) -> list[int]:
    """The order in which files are joined, whatever order they were given in.

    Files with inputs come first, and among those the files of questions, and then the larger ones.
    """

    def precedence(index: int) -> tuple[object, ...]:
        keyed = files[index]
        columns = keyed.columns
        has_scores = bool(columns.having("score", "grade"))
        return (
            keyed.file.only_outputs,
            not columns.input,
            has_scores and not columns.outputs,
            bool(columns.outputs),
            -len(keyed.question_set),
            str(keyed.file.location),
        )

    return sorted(range(len(files)), key=precedence)


def find_links(files: Sequence[KeyedFile], match: str | None) -> dict[int, list[Link]]:
    """Link each file to the earlier files that have some of its cases, in `joining_order`."""
    if match and match != BY_POSITION and not any(_find(file, match) for file in files):
        choices = match_choices([keyed.file for keyed in files])
        raise MatchError(f"None of the files has a column “{match}”.", choices)
    links: dict[int, list[Link]] = {}
    for index in joining_order(files):
        found: list[Link] = []
        for target in links:
            if found and not files[index].columns.input:
                # Files of questions settle which case an id means, and else the files with inputs.
                first, later = files[found[0].target].columns, files[target].columns
                if (first.input and not later.input) or (later.outputs and not first.outputs):
                    break
            link = None
            if match == BY_POSITION and len(files) > 2:
                # Row order is chosen for the file that has no key, and must not scramble the others.
                link = _link(files[index], files[target], target, None)
            if link := link or _link(files[index], files[target], target, match):
                found.append(link)
        links[index] = found
    return links


def are_linked(file: KeyedFile, other: KeyedFile) -> bool:
    """Whether two files have cases in common, and are not just parts of one table."""
    return _link(file, other, 0, None) is not None


def _link(file: KeyedFile, target: KeyedFile, place: int, match: str | None) -> Link | None:
    if match == BY_POSITION:
        return Link(place, BY_POSITION, BY_POSITION, is_trusted=True)
    if match and (_find(file, match) or _find(target, match)):
        if link := _chosen_link(file, target, place, match):
            return link
        if _find(file, match) and _find(target, match):
            return None
    shared_questions = len(file.question_set & target.question_set)
    for shared in _shared_ids(file, target):
        link = Link(place, shared.column, shared.target_column)
        if not (file.questions and target.questions):
            if _is_safe_without_questions(file, target, shared):
                return link
            continue
        rows = _rows(file, target, shared)
        same = _count_same(file, target, rows)
        if shared_questions > _count_agreeing(file, target, shared, same / len(rows)):
            continue
        if 2 * same > len(rows):
            return link
        if _is_safe_despite_questions(file, target, shared):
            return Link(place, shared.column, shared.target_column, is_trusted=True)

    return _question_link(file, target, place, shared_questions)


def _question_link(file: KeyedFile, target: KeyedFile, place: int, shared: int) -> Link | None:
    """Link on the questions, in a looser form where that matches most of them and more."""
    smaller = min(len(file.question_set), len(target.question_set))
    link = Link(place)
    for form in keys.FORMS[1:]:
        if shared >= _NEARLY_ALL * smaller:
            break
        rows, target_rows = file.rows_by_question(form), target.rows_by_question(form)
        pairs = [(row, target_rows[key]) for key, row in rows.items() if key in target_rows]
        if len(pairs) > max(shared, smaller / 2) and _expected_agree(file, target, pairs):
            link, shared = Link(place, form=form), len(pairs)
    are_parts = file.source == target.source and shared < SMALL_OVERLAP * smaller
    return link if shared and not are_parts else None


def _count_same(file: KeyedFile, target: KeyedFile, rows: list[tuple[int, int]]) -> int:
    """Count the pairs of rows with one question. A few settle it for parts that only reuse ids."""
    if not any(
        file.asks_the_same(row, target, other) for row, other in rows[:: len(rows) // 8 + 1]
    ):
        return 0
    return sum(file.asks_the_same(row, target, other) for row, other in rows)


def _count_agreeing(file: KeyedFile, target: KeyedFile, shared: _SharedIds, share: float) -> float:
    """How many cases an id matches rightly: those with equal questions, or the sampled `share`."""
    equal = sum(
        file.questions[row] == target.questions[other_row]
        for row, other_row in _rows(file, target, shared, limit=None)
    )
    return equal if 2 * equal > len(shared.values) else max(equal, share * len(shared.values))


def _chosen_link(file: KeyedFile, target: KeyedFile, place: int, match: str) -> Link | None:
    """Link on the user's column. In a file that lacks it, the id or the input stands for it."""
    columns, target_columns = (
        [found] if (found := _find(each, match)) else [*each.id_ranks, each.columns.input or ""]
        for each in (file, target)
    )
    for column in filter(None, columns):
        values = set(map(keys.match_key, file.table.values(column))) - {""}
        for target_column in filter(None, target_columns):
            if not values.isdisjoint(map(keys.match_key, target.table.values(target_column))):
                return Link(place, column, target_column, is_trusted=True)
    return None


def _find(file: KeyedFile, column: str) -> str | None:
    add_path_columns(file.table, [column])
    return find_name(column.strip(), file.table.columns)


def _shared_ids(file: KeyedFile, target: KeyedFile) -> list[_SharedIds]:
    """The pairs of id columns that have values in common, the likeliest first."""
    pairs = []
    for column, rank in file.id_ranks.items():
        rows = file.rows_by_id(column)
        for target_column, target_rank in target.id_ranks.items():
            target_rows = target.rows_by_id(target_column)
            values = [value for value in rows if value in target_rows]
            has_other_name = fold(column) != fold(target_column)
            if not values or (
                has_other_name and 2 * len(values) < min(len(rows), len(target_rows))
            ):
                continue
            order = (rank + target_rank, int(has_other_name))
            pairs.append(_SharedIds(column, target_column, values, order))
    most = max((len(pair.values) for pair in pairs), default=0)
    return sorted(pairs, key=lambda pair: (_is_constant(pair, most), pair.rank))


def _is_constant(shared: _SharedIds, most: int) -> bool:
    """Whether a column has one value, such as the id of the task, where another has many."""
    return len(shared.values) == 1 and most > 2


def _rows(
    file: KeyedFile, target: KeyedFile, shared: _SharedIds, limit: int | None = _SAMPLE_IDS
) -> list[tuple[int, int]]:
    """The pairs of rows that have the same id: all of them, or about `limit` from all over."""
    rows, target_rows = file.rows_by_id(shared.column), target.rows_by_id(shared.target_column)
    step = max(1, len(shared.values) // limit) if limit else 1
    return [(rows[value], target_rows[value]) for value in islice(shared.values, 0, None, step)]


def _expected_pairs(
    file: KeyedFile, target: KeyedFile, rows: Iterable[tuple[int, int]]
) -> Iterator[tuple[str, str]]:
    if file.expected and target.expected:
        for row, other_row in rows:
            pair = keys.cell_key(file.expected[row]), keys.cell_key(target.expected[other_row])
            if all(pair):
                yield pair


def _expected_agree(file: KeyedFile, target: KeyedFile, rows: list[tuple[int, int]]) -> bool:
    """Whether most pairs of rows have one expected answer, as far as the files have any."""
    agree = [a in b or b in a for a, b in _expected_pairs(file, target, rows[:_SAMPLE_IDS])]
    return len(agree) < 2 or 2 * sum(agree) > len(agree)


def _is_safe_without_questions(file: KeyedFile, target: KeyedFile, shared: _SharedIds) -> bool:
    """Whether an id can be relied on, where no question can confirm it."""
    if keys.ROW_NUMBER in (file.id_ranks[shared.column], target.id_ranks[shared.target_column]):
        return False
    ids, target_ids = file.rows_by_id(shared.column), target.rows_by_id(shared.target_column)
    if _are_shifted(set(ids), set(target_ids)):
        return False
    return _expected_agree(file, target, _rows(file, target, shared))


def _are_shifted(ids: set[str], other_ids: set[str]) -> bool:
    """Whether one file counts its cases from 0, and the other counts as many from 1."""
    return len(ids) == len(other_ids) and ids ^ other_ids == {"0", str(len(ids))}


def _is_safe_despite_questions(file: KeyedFile, target: KeyedFile, shared: _SharedIds) -> bool:
    """Whether rows with one id are one case in other words, as in a translation or a paraphrase.

    That is so if the ids are hashes, or if the files are of different models and varied expected
    answers agree as well.
    """
    if all(keys.is_hash(value) for value in shared.values[:_SAMPLE_IDS]):
        return True
    if not file.has_other_models_than(target):
        return False
    pairs = list(_expected_pairs(file, target, _rows(file, target, shared)))
    # Expected answers that are made from the id would agree for any questions.
    varied = {ours for ours, _ in pairs} - set(shared.values)
    return len(pairs) >= 5 and len(varied) >= 3 and all(ours == theirs for ours, theirs in pairs)
