"""Evalcore quotes CSV itself, for speed. It must write what the `csv` module would."""

import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from evalcore.datasets import read_table
from evalcore.datasets.header_names import ESCAPED
from evalcore.datasets.readers import delimited
from evalcore.datasets.writing import safe_csv
from evalcore.records.files import Upload

SEEDED = settings(derandomize=True, max_examples=200, deadline=None, database=None)
CELLS = st.text('ab é,"\r\n;\u2028', max_size=6).filter(lambda cell: not cell.startswith("\r"))
TABLES = st.integers(1, 4).flatmap(
    lambda width: st.lists(st.lists(CELLS, min_size=width, max_size=width), min_size=1, max_size=8)
)


@SEEDED
@given(TABLES)
def test_the_bytes_are_those_of_the_csv_module(table):
    expected = io.StringIO()
    csv.writer(expected).writerows(table)
    assert safe_csv.csv_bytes(table[0], table[1:]) == expected.getvalue().encode("utf-8-sig")


def test_a_late_formula_gives_every_earlier_row_its_list(monkeypatch):
    monkeypatch.setattr(safe_csv, "_MOST_BYTES_HELD", 100)
    rows = [[f"Question {n}?", "plain"] for n in range(700)] + [["The last?", "=1+1"]]
    data = safe_csv.csv_bytes(["input", "output"], rows)
    written = list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))
    assert written[:2] == [["input", "output", ESCAPED], ["Question 0?", "plain", ""]]
    assert written[-1] == ["The last?", "'=1+1", "#2"]
    assert read_table(Upload("results.csv", data)).rows == rows


def test_rows_and_their_lines_do_not_depend_on_where_a_block_ends(monkeypatch):
    rows = [[f"Is\r\n{n}\rodd?\n", "é" * (n % 7) + "x"] for n in range(40)]
    file = Upload("cases.csv", safe_csv.csv_bytes(["input", "output"], rows))
    whole = read_table(file)
    assert whole.rows == rows
    for chars in range(1, 30):
        monkeypatch.setattr(delimited, "_BLOCK_CHARS", chars)
        in_blocks = read_table(file)
        assert (in_blocks.rows, in_blocks.lines) == (whole.rows, whole.lines)
