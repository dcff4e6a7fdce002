"""Giving nested values columns of their own, named by their paths.

An object is spread over columns such as "small.solution", unless it is one value: an expected
answer, an output, a context or a message.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from evalcore.datasets import header_names
from evalcore.datasets.nesting.double_encoding import decode_texts
from evalcore.datasets.nesting.paths import decode_cell, search
from evalcore.datasets.nesting.provider_replies import ANSWER_KEYS
from evalcore.datasets.recorded_calls import names_calls
from evalcore.datasets.roles import vocabulary
from evalcore.datasets.structured import cell_text
from evalcore.datasets.table import MAX_CELLS, MAX_COLUMNS, NULL, Table
from evalcore.records.call_reading import read_calls
from evalcore.records.call_spellings import one_call
from evalcore.records.columns import ColumnRole
from evalcore.records.text import fold, valid_unicode

_MAX_KEYS = 100
"""An object with more keys than this is data, and not a group of columns."""
_MAX_LEVELS = 4
_SAMPLE_ROWS = 200
_WHOLE = re.compile(
    r"contexts?$|documents?$|passages?$|schema|tool|function|arguments$|parameters$|kwargs$"
    r"|errors?$|exception$|targets$|targetscores$|systeminstruction$"
)
"""The folded names of objects that mean something only as a whole."""
_GROUP = re.compile("meta|score|metric|rating|grade|label|result|eval|usage|info|detail|attribute")
"""The folded names of objects that gather several facts about a case or an answer."""
_SEVERAL_OUTPUTS = re.compile(r"(?:output|response|completion|prediction|generation|answer)s$")
_QUESTION_PARTS = frozenset(
    "stem choices options context contexts passage document documents system systemprompt".split()
)
_TEXT_KEYS = ("text", "response", "output", "completion")
_RESULT_KEY = re.compile(r"score$|rating$|correct$|^latency|^cost")
"""Beside one of the keys above, this shows that an object is an answer together with its results."""
_REPLY_KEYS = frozenset("content choices candidates stopreason donereason object lc".split())
"""The folded keys of which a provider's reply has at least one."""
_MESSAGE_KEYS = ({"role", "content"}, {"role", "parts"}, {"choices", "usage"}, {"candidates"})


def spread_objects(table: Table) -> Table:
    """Decode the columns that were encoded twice, and spread objects over dotted columns."""
    settled = set(table.known.named_columns)
    pending = [name for name in table.columns if name not in settled]
    decode_texts(table, pending)
    for name in pending:
        _unwrap_single_instances(table, name)
    _unwrap_expected(table)
    expected_keys = _keys_of_expected(table)
    for _ in range(_MAX_LEVELS):
        pending = [part for name in pending for part in _spread(table, name, expected_keys)]
    _list_aliases(table)
    return table


def _filled_cells(table: Table, column: str) -> Iterable[str]:
    index = table.columns.index(column)
    return (row[index] for row in table.rows if row[index].strip() not in ("", "null"))


def _object_keys(table: Table, column: str) -> list[str]:
    """The keys of a column's first objects. There are none if the keys vary from row to row."""
    keys: dict[str, None] = {}
    sizes = []
    for cell in islice(_filled_cells(table, column), _SAMPLE_ROWS):
        value = decode_cell(cell)
        if not isinstance(value, dict):
            return []
        keys.update(dict.fromkeys(map(str, value)))
        sizes.append(len(value))
    if not keys or len(keys) > min(_MAX_KEYS, 2 * max(sizes)):
        return []
    return list(keys)


def _holds_calls(table: Table, column: str) -> bool:
    """Whether a column's values are calls or replies that make calls, and not records around them."""
    for cell in islice(_filled_cells(table, column), _SAMPLE_ROWS):
        value = decode_cell(cell)
        if isinstance(value, dict) and not one_call(value, certain=False):
            names = [fold(str(key)) for key in value]
            is_record = not set(names).isdisjoint(header_names.CLEAR_INPUT)
            if is_record or any(map(_RESULT_KEY.search, names)) or _REPLY_KEYS.isdisjoint(names):
                return False
        if read_calls(cell):
            return True
    return False


def _unwrap_single_instances(table: Table, column: str) -> None:
    """Read [{"input": …, "output": …}] as its one object, so that it is spread like any other."""
    if column not in table.list_columns or _has_usual_name(column) or _holds_calls(table, column):
        return
    objects = []
    for cell in table.values(column):
        value = decode_cell(cell)
        if not isinstance(value, list) or len(value) != 1 or not isinstance(value[0], dict):
            return
        if not header_names.first_match(list(value[0]), header_names.CLEAR_INPUT):
            return
        objects.append(value[0])
    index = table.columns.index(column)
    for row, value in zip(table.rows, objects, strict=True):
        row[index] = cell_text(table.name, value)


def _unwrap_expected(table: Table) -> None:
    """Read {"answer": "Lima"} as "Lima" where the input is wrapped too, or the outputs are texts."""
    expected = header_names.first_match(table.columns, header_names.EXPECTED)
    keys = _object_keys(table, expected) if expected else []
    if (
        not expected
        or len(keys) != 1
        or fold(keys[0]) not in {*ANSWER_KEYS, *header_names.EXPECTED}
    ):
        return
    question = header_names.first_match(table.columns, header_names.INPUT)
    outputs = [name for name in table.columns if header_names.is_output(name) and name != expected]
    has_texts = bool(outputs) and not any(
        keys[0] in cell
        for name in outputs
        for cell in table.values(name, _SAMPLE_ROWS)
        if "{" in cell
    )
    question_keys = _object_keys(table, question) if question else []
    if not has_texts and not header_names.first_match(question_keys, header_names.INPUT):
        return
    index = table.columns.index(expected)
    parts = _cells_by_key(table, index)
    if list(parts) == keys:
        for row, cell in zip(table.rows, parts[keys[0]], strict=True):
            row[index] = cell
        table.object_columns |= {name for name in outputs if _object_keys(table, name) == keys}
        note_shapes(table, expected, map(decode_cell, table.values(expected, _SAMPLE_ROWS)))
        table.notes.append(f"The expected answer is the “{keys[0]}” in “{expected}”.")


def _list_aliases(table: Table) -> None:
    """Read an expected {"value": …, "aliases": […]}, as TriviaQA has, as the accepted answers."""
    expected = header_names.first_match(table.columns, header_names.EXPECTED)
    if not expected or not {"value", "aliases"} <= set(map(fold, _object_keys(table, expected))):
        return
    index = table.columns.index(expected)
    for row in table.rows:
        if answers := search("[value, Value, aliases, Aliases][]", decode_cell(row[index])):
            row[index] = cell_text(table.name, list(dict.fromkeys(map(str, filter(None, answers)))))
    table.list_columns |= {expected}


def _keys_of_expected(table: Table) -> set[str]:
    expected = header_names.first_match(table.columns, header_names.EXPECTED)
    return set(_object_keys(table, expected)) if expected else set()


def _stays_whole(column: str, keys: Sequence[str], expected_keys: set[str]) -> bool:
    """Whether the objects in a column are each one value."""
    name = fold(column.rpartition(".")[2])
    if names_calls(name) and len(keys) > 1 and all(map(vocabulary.names_a_model, keys)):
        return False
    if header_names.CHECK.fullmatch(column) or _WHOLE.search(name):
        return True
    is_by_model = len(keys) > 1 and all(map(vocabulary.names_a_model, keys))
    if (is_by_model and name == "answers") or ("score" in keys and column.startswith("metrics.")):
        return False
    if any(marks <= set(keys) for marks in _MESSAGE_KEYS) or expected_keys.intersection(keys):
        return True
    if name in header_names.INPUT:
        # Every part of a question must be sent, so it is spread only if each part will get a role.
        return not all(
            fold(key) in header_names.INPUT or fold(key) in _QUESTION_PARTS for key in keys
        )
    if name in header_names.EXPECTED or name in ("choices", "options"):
        return name not in ("choices", "options") or not {"text", "label"} <= set(keys)
    if not header_names.is_output(column.rpartition(".")[2]) or _SEVERAL_OUTPUTS.search(name):
        return False
    folded = set(map(fold, keys))
    is_with_results = not folded.isdisjoint(_TEXT_KEYS) and any(map(_RESULT_KEY.search, folded))
    return not is_by_model and not is_with_results


def _spread(table: Table, column: str, expected_keys: set[str]) -> list[str]:
    """Add a column for each key of a column's objects, and return the new columns' names."""
    keys = _object_keys(table, column)
    if not keys or _stays_whole(column, keys, expected_keys) or _holds_calls(table, column):
        return []
    has_usual_name = any(map(_has_usual_name, [column, *keys]))
    # JSON in a text cell is often just the cell's value. A path still reaches its parts.
    if not (has_usual_name or column in table.object_columns or _GROUP.search(fold(column))):
        return []
    index = table.columns.index(column)
    parts = _cells_by_key(table, index)
    # The one key of a record such as {"item": {…}} tells nothing apart.
    is_whole_record = len(table.columns) == 1 and not _has_usual_name(column) and has_usual_name
    names = [key if is_whole_record else f"{column}.{key}" for key in parts]
    width = len(table.columns) + len(names)
    is_too_large = width > MAX_COLUMNS or width * len(table.rows) > MAX_CELLS
    if not parts or is_too_large or not set(names).isdisjoint(table.columns):
        return []
    for name, cells in zip(names, parts.values(), strict=True):
        note_shapes(table, name, map(decode_cell, cells[:_SAMPLE_ROWS]))
    table.columns[index + 1 : index + 1] = names
    for row, *cells in zip(table.rows, *parts.values(), strict=True):
        row[index + 1 : index + 1] = cells
    if has_usual_name:
        table.columns.pop(index)
        table.spread_columns[column] = [row.pop(index) for row in table.rows]
    else:
        # It describes the case, so a prompt or a scorer may want it whole.
        keep_from_guesses(table, [column])
    return names


def _cells_by_key(table: Table, index: int) -> dict[str, list[str]]:
    """The cells under each key of a column's objects. There are none if a row holds anything else."""
    parts: dict[str, list[str]] = {}
    for number, row in enumerate(table.rows):
        if row[index].strip() in ("", "null"):
            continue
        value = decode_cell(row[index])
        if not isinstance(value, dict):
            return {}
        for key, item in value.items():
            name = valid_unicode(str(key))
            if name not in parts:
                if len(parts) == _MAX_KEYS or len(parts) * len(table.rows) > MAX_CELLS:
                    return {}
                parts[name] = [NULL] * len(table.rows)
            parts[name][number] = cell_text(table.name, item)
    return parts


def note_shapes(table: Table, column: str, values: Iterable[object]) -> None:
    """Record whether the values of a new column are lists or objects."""
    types = set(map(type, values))
    if list in types:
        table.list_columns |= {column}
    if dict in types:
        table.object_columns |= {column}


def _has_usual_name(name: str) -> bool:
    return header_names.is_known(name) or fold(name) in _QUESTION_PARTS


def keep_from_guesses(table: Table, columns: Iterable[str]) -> None:
    """Keep any role from being guessed for some columns. A user can still give them one."""
    for column in columns:
        if column not in table.known.named_columns:
            table.known = table.known.with_role(column, ColumnRole(role="other"))
