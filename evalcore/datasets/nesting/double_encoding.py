"""Texts that were encoded as JSON before they were written to a cell, and so are in quotes."""

import json
import re
from collections.abc import Iterable

from evalcore.datasets.nesting.paths import decode_cell
from evalcore.datasets.table import Table
from evalcore.records.text import valid_unicode

_SAMPLE_ROWS = 200
_JSON_SCALAR = re.compile(r"-?\d+(?:\.\d+)?|true|false|null|")


def decode_texts(table: Table, columns: Iterable[str]) -> None:
    """Remove the JSON quotes from each of these columns in which every text has them."""
    for column in columns:
        index = table.columns.index(column)
        if texts := _decoded_texts(row[index] for row in table.rows):
            for row in table.rows:
                row[index] = texts.get(row[index], row[index])
            table.notes.append(f"Removed the JSON quotes around each text in “{column}”.")


def _decoded_texts(cells: Iterable[str]) -> dict[str, str]:
    """The text in each quoted cell. There are none if any cell is not JSON."""
    texts: dict[str, str] = {}
    for number, cell in enumerate(cells):
        if len(cell) > 1 and cell[0] == cell[-1] == '"':
            try:
                texts[cell] = valid_unicode(json.loads(cell, strict=False))
            except ValueError:
                return {}
        elif (not texts and number >= _SAMPLE_ROWS) or (
            not _JSON_SCALAR.fullmatch(cell) and decode_cell(cell) is None
        ):
            return {}
    return texts
