"""Finding the records in a JSON file that is one object."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from evalcore.datasets import header_names
from evalcore.datasets.readers.json_outline import Outline
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.text import find_name, fold, listing

_ALL_LISTS = "All lists"
_PARTS_OF_A_CASE = frozenset(
    "choices options tools function functions conversations turns contexts ctxs passages documents "
    "toolcalls games".split()
)
"""The keys of lists of objects that belong to one case, and are not cases themselves."""
_SAMPLE_RECORDS = 200


@dataclass(frozen=True)
class Found:
    """The records of a file.

    Attributes:
        records: The records.
        note: A sentence about where they were, if there was any choice.
        lists: The lists to choose from, starting with the one that was read.
    """

    records: Iterable[object]
    note: str = ""
    lists: tuple[str, ...] = ()


def find_records(name: str, root: Outline, chosen_list: str | None) -> Found:
    """Find the records in the object that is the whole file.

    It may hold lists of records, a column under each key, or a record or an answer under each id.
    Otherwise it is the only record.
    """
    if _is_header_and_rows(root):
        return Found(_records_of_rows(name, root))
    if _holds_columns(root):
        return Found(_records_of_columns(root))
    if _is_keyed_by_id(root):
        return Found(_records_by_id(root), "Each key is read as the name of a case.")
    if lists := _record_lists(root):
        return _from_lists(name, root, lists, chosen_list)
    keyed = {
        key: child
        for key, child in root.children.items()
        if _is_keyed_by_id(child) and not _is_input(key) and not _has_input_text(root)
    }
    if keyed and not any(map(_is_input, root.positions_by_key)):
        return _from_lists(name, root, keyed, chosen_list)
    if root and root.only_records and len(root.children) == len(root):
        return Found(_records_of_labelled_columns(root.children))
    lengths = {len(child.positions) for child in root.children.values()}
    is_columns = len(root.children) == len(root) and len(lengths) == 1 and 0 not in lengths
    if is_columns and not {"messages", "conversations"}.intersection(root.children):
        return Found(_records_of_columns(root))
    if _is_answers_by_id(root):
        return Found(_answers_by_id(root), "Each key is read as the name of a case.")
    return Found([root.whole()])


def _is_input(key: str) -> bool:
    return fold(key) in header_names.INPUT


def _is_question(key: str) -> bool:
    """Whether a key is the text of a case, and not its id."""
    return key.count(" ") > 1 or key.endswith(("?", "？"))


def _has_input_text(root: Outline) -> bool:
    return any(_is_input(key) and key not in root.children for key in root.positions_by_key)


def _usual_names(record: object) -> int:
    """Count the keys of a record that have a usual name."""
    return sum(map(header_names.is_known, record)) if isinstance(record, dict) else 0


def _is_header_and_rows(root: Outline) -> bool:
    """Whether the file is {"columns": […], "data": [[…], …]}, as pandas and MLflow write it."""
    header, rows = root.children.get("columns"), root.children.get("data")
    if header is None or rows is None or not header.positions or not rows.positions:
        return False
    return isinstance(header.first(), str) and isinstance(rows.first(), list)


def _records_of_rows(name: str, root: Outline) -> Iterator[object]:
    header = [str(column) for column in root.children["columns"].items()]
    for number, row in enumerate(root.children["data"].items(), 1):
        if not isinstance(row, list) or len(row) != len(header) or len(set(header)) < len(header):
            raise EvalcoreError(f"{name}: row {number} of “data” does not fit its “columns”.")
        yield dict(zip(header, row, strict=True))


def _holds_columns(root: Outline) -> bool:
    """Whether the keys have lists of one length, and one of those is a list of inputs."""
    columns = root.children
    if len(columns) != len(root) or len({len(each.positions) for each in columns.values()}) != 1:
        return False
    return any(
        _is_input(key) and each.positions and isinstance(each.first(), str)
        for key, each in columns.items()
    )


def _records_of_columns(root: Outline) -> Iterator[object]:
    for row in zip(*(column.items() for column in root.children.values()), strict=True):
        yield dict(zip(root.children, row, strict=True))


def _is_keyed_by_id(outline: Outline) -> bool:
    """Whether an object is {id: record}, as opposed to {column: {row label: cell}}."""
    if not (outline.is_object and outline and outline.only_records):
        return False
    keys = list(islice(outline.positions_by_key, _SAMPLE_RECORDS))
    if any(fold(key) in (*header_names.INPUT, *header_names.EXPECTED) for key in keys):
        return False
    first = outline.children.get(keys[0])
    if first is None:
        record: Any = outline.first()
        inner_keys = list(record)
    else:
        inner_keys = [key for key in first.positions_by_key if key not in first.children]
    if any(map(header_names.is_known, islice(inner_keys, _SAMPLE_RECORDS))):
        # A model's answers can be under labels such as "answer_1", but its name has no row number.
        return len(keys) > 1 or keys[0].isdecimal() or any(map(_is_input, inner_keys))
    are_row_labels = all(re.search(r"\d$", key) for key in inner_keys)
    return len(outline) > 2 * len(inner_keys) and not (are_row_labels and len(outline) < 20)


def _records_by_id(outline: Outline) -> Iterator[object]:
    for key, record in zip(outline.positions_by_key, outline.items(), strict=True):
        if not isinstance(record, dict):
            yield record
            continue
        names = set(map(fold, record))
        if _is_question(key) and names.isdisjoint(header_names.INPUT):
            yield {"input": key, **record}
        else:
            yield {"id" if names.isdisjoint(header_names.ID) else "key": key, **record}


def _is_answers_by_id(root: Outline) -> bool:
    keys = list(islice(root.positions_by_key, _SAMPLE_RECORDS))
    return len(keys) > 2 and all(
        re.search(r"[\d ]", key) and not header_names.is_known(key) for key in keys
    )


def _answers_by_id(root: Outline) -> Iterator[object]:
    are_questions = all(map(_is_question, root.positions_by_key))
    for key, value in zip(root.positions_by_key, root.items(), strict=True):
        yield {"question": key, "answer": value} if are_questions else {"id": key, "output": value}


def _records_of_labelled_columns(columns: dict[str, Outline]) -> Iterator[object]:
    """Read {column: {row label: cell}}, which pandas writes by default."""
    labels = dict.fromkeys(chain.from_iterable(each.positions_by_key for each in columns.values()))
    names = set(map(fold, columns))
    has_input = not names.isdisjoint(header_names.INPUT)
    only_number_rows = (has_input or "0" in labels) and all(map(str.isdecimal, labels))
    label_column = ""
    if not has_input and all(map(_is_question, labels)):
        label_column = "input"
    elif names.isdisjoint(header_names.ID) and not only_number_rows:
        label_column = "id"
    for label in labels:
        record = {name: column.get(label) for name, column in columns.items()}
        yield {label_column: label, **record} if label_column else record


def _record_lists(root: Outline) -> dict[str, Outline]:
    """The lists that could hold the cases, by their paths."""
    outlines = dict(root.children)
    if not any(map(_is_input, root.positions_by_key)) or _has_input_text(root):
        for key, child in root.children.items():
            outlines |= {f"{key}.{inner}": each for inner, each in child.children.items()}
    lists = {
        path: outline
        for path, outline in outlines.items()
        if outline.is_list_of_records
        and fold(path.rpartition(".")[2]) not in _PARTS_OF_A_CASE
        and not _holds_gemini_message(path, outline)
    }
    if _has_input_text(root):
        # The object is one case, unless a list holds cases of its own and that input is a template.
        return {
            path: each for path, each in lists.items() if len(each) > 3 or _is_case(each.first())
        }
    return lists


def _holds_gemini_message(path: str, records: Outline) -> bool:
    """Whether a list is the turns of a request to Gemini, or the parts of its system text."""
    first: Any = records.first()
    is_turns = path == "contents" and "parts" in first
    return is_turns or (path.endswith(".parts") and list(first) == ["text"])


def _is_case(record: Any) -> bool:
    return any(fold(key) in header_names.CLEAR_INPUT for key in record) or _usual_names(record) > 1


def _records_of(outline: Outline) -> Iterator[Any]:
    return _records_by_id(outline) if outline.is_object else outline.items()


def _from_lists(name: str, root: Outline, lists: dict[str, Outline], chosen: str | None) -> Found:
    """Read the list that is most like cases, together with any others that have the same keys."""
    firsts = {path: next(_records_of(outline)) for path, outline in lists.items()}
    best = max(lists, key=lambda path: (_likeness_to_a_case(firsts[path]), len(lists[path])))
    alike = [
        path
        for path in lists
        if _have_same_keys(firsts[path], firsts[best]) and not _is_excerpt(lists[path], lists[best])
    ]
    choices = [_ALL_LISTS, *lists] if len(alike) > 1 else list(lists)
    if len(lists) == 1:
        return Found(_with_model_of_file(root, firsts[best], _records_of(lists[best])))
    path = find_name(chosen, choices) if chosen else _ALL_LISTS if len(alike) > 1 else best
    if path is None:
        raise EvalcoreError(
            f"{name} has no list “{chosen}”. Choose one of {listing(choices)} ({Hint.SHEET})."
        )
    ordered = tuple(dict.fromkeys([path, *choices]))
    if path != _ALL_LISTS:
        others = listing([other for other in lists if other != path])
        note = f"Read the list “{path}”, and not {others} ({Hint.SHEET})."
        return Found(
            _with_model_of_file(root, firsts[path], _records_of(lists[path])), note, ordered
        )
    column = "model" if _are_models([lists[path] for path in alike]) else "list"
    note = f"Read the lists {listing(alike)}, which “{column}” tells apart ({Hint.SHEET})."
    labels = _distinguishing_parts(alike)
    records = (
        record | {column: labels[path]} for path in alike for record in _records_of(lists[path])
    )
    return Found(records, note, ordered)


def _likeness_to_a_case(record: Any) -> int:
    """Count up to two usual names in a record, or in one of the objects that it holds."""
    inner = record.values() if isinstance(record, dict) else ()
    return min(max(map(_usual_names, (record, *inner))), 2)


def _have_same_keys(record: Any, other: Any) -> bool:
    return len(set(record) & set(other)) > len(set(record) | set(other)) / 2


def _is_excerpt(part: Outline, whole: Outline) -> bool:
    """Whether a list only repeats some records of another, as a list of the failures does."""
    if len(part) >= len(whole):
        return False
    missing = list(islice(_records_of(part), _SAMPLE_RECORDS))
    for record in _records_of(whole):
        if record in missing:
            missing.remove(record)
    return not missing


def _distinguishing_parts(paths: list[str]) -> dict[str, str]:
    """Shorten "gpt.results" and "claude.results" to what differs between them."""
    for parts in (
        [path.rpartition(".") for path in paths],
        [path.partition(".") for path in paths],
    ):
        if all(dot for _, dot, _ in parts):
            if len({last for _, _, last in parts}) == 1 and not parts[0][2][:1].isdecimal():
                return {path: part[0] for path, part in zip(paths, parts, strict=True)}
            if len({first for first, _, _ in parts}) == 1 and not parts[0][2][:1].isdecimal():
                return {path: part[2] for path, part in zip(paths, parts, strict=True)}
    return {path: path for path in paths}


def _are_models(lists: list[Outline]) -> bool:
    """Whether the lists hold the same cases, and so are the work of different models."""
    first, second = (list(islice(_records_of(each), _SAMPLE_RECORDS)) for each in lists[:2])
    key = header_names.first_match(list(first[0]), [*header_names.INPUT, *header_names.ID])
    if key is None:
        return False
    cases, other_cases = ({str(record.get(key)) for record in each} for each in (first, second))
    return len(cases & other_cases) > min(len(cases), len(other_cases)) / 2


def _with_model_of_file(root: Outline, first: Any, records: Iterator[Any]) -> Iterator[object]:
    """Give each record the model that the file names beside its list of one model's outputs."""
    key = header_names.first_match(list(root.positions_by_key), header_names.CLEAR_MODEL)
    model = root.get(key) if key and key not in root.children else None
    has_own_model = header_names.first_match(list(first), header_names.MODEL)
    if not model or has_own_model or sum(map(header_names.is_output, first)) != 1:
        return records
    return (record | {"model": model} for record in records)
