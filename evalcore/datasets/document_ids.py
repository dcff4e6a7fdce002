"""Reading the ids of documents out of a cell, however people and tools list them."""

import re
from functools import lru_cache

from evalcore.records.cell_values import nested_value
from evalcore.records.text import fold, valid_unicode

_NOTHING = frozenset(["", "nan", "none", "null", "n/a", "na", "-", "set()"])
_ID_KEYS = ("docid", "documentid", "id", "chunkid", "passageid", "nodeid", "corpusid")
_BRACKETED = re.compile(r"\[.*\]|\(.*\)|\{.*\}", re.DOTALL)
_WHOLE_NUMBER = re.compile(r"0*(\d+)(?:\.0)?")


def id_key(written: str) -> str:
    """What is equal for two ways to write one id. A spreadsheet turns "007" into 7 or 7.0."""
    number = _WHOLE_NUMBER.fullmatch(written)
    return number[1] if number else written.casefold()


@lru_cache(maxsize=64)  # Each answer's cells are read several times in a row.
def read_ids(cell: str) -> tuple[str, ...]:
    """The ids in a cell as they are written, in their order. A repeated one keeps its first place."""
    ids: dict[str, str] = {}
    for item in _items(cell.strip()):
        written = item.strip().strip("'\"").strip()
        if written.casefold() not in _NOTHING:
            ids.setdefault(id_key(written), written)
    return tuple(ids.values())


def _items(cell: str) -> list[str]:
    value = nested_value(cell)
    if isinstance(value, list):
        return _ids_in(value)
    if isinstance(value, dict):
        return _ids_in(value) or _ids_by_score(value)
    if _BRACKETED.fullmatch(cell):
        cell = cell[1:-1]
    # A title can hold a comma, so any other separator comes first.
    if re.search(r"[\n\t|;]", cell):
        pieces = re.split(r"[\r\n\t|;]+", cell)
        return [item for piece in pieces for item in _split_at_commas(piece)]
    if "," in cell:
        return cell.split(",")
    words = cell.split()
    return words if all(re.search(r"\d", word) for word in words) else [cell]


def _split_at_commas(piece: str) -> list[str]:
    items = piece.split(",")
    return items if all(re.fullmatch(r"\s*(\S*\d\S*)?\s*", item) for item in items) else [piece]


def _ids_in(value: object) -> list[str]:
    """The ids in a list, whose items may be objects with an id, or pairs of an id and a score."""
    if isinstance(value, dict):
        by_key = {fold(str(key)): item for key, item in value.items()}
        key = next((key for key in _ID_KEYS if key in by_key), None)
        return _ids_in(by_key[key]) if key else []
    if not isinstance(value, list | tuple):
        return [valid_unicode(str(value))]
    ids = []
    for item in value:
        ids += _ids_in(item[0] if _is_scored_pair(item) else item)
    return ids


def _is_scored_pair(item: object) -> bool:
    if not isinstance(item, list | tuple) or len(item) != 2:
        return False
    return bool(re.fullmatch(r"-?\d+\.\d+(?:e-?\d+)?", str(item[1])))


def _ids_by_score(scores: dict[object, object]) -> list[str]:
    """The keys of {"d1": 2, "d2": 0}, best first. As in TREC's files, a grade of 0 is irrelevant."""
    try:
        numbers = {
            str(key): float(str(score)) for key, score in scores.items() if str(score) != "0"
        }
    except ValueError:
        return []
    return sorted(map(valid_unicode, numbers), key=lambda key: -numbers.get(key, 0))
