"""Whatever shape a file has, its rows are read whole or it is refused with a message."""

import csv
import gzip
import io
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from evalcore import EvalcoreError
from evalcore.datasets import read_table
from evalcore.datasets.sheets.totals import without_totals
from evalcore.records.columns import Columns
from evalcore.records.files import Upload

SEEDED = settings(derandomize=True, max_examples=150, deadline=None, database=None)
WORDS = st.sampled_from("red planet Łódź 42 1,000 sum model text answer x|y it's well, so;".split())
QUESTIONS = st.lists(WORDS, min_size=1, max_size=6).map(lambda words: f"Is {' '.join(words)}?")
ANSWERS = st.sampled_from(["Paris", "4", "0.5", "B", "No, never.", 'say "hi"', "two\nlines", ""])
ROWS = st.lists(st.tuples(QUESTIONS, ANSWERS, ANSWERS).map(list), min_size=3, max_size=12)
SEPARATORS = st.sampled_from(",;\t")
HEADERS = st.sampled_from([["question", "expected", "output"], ["Frage", "Lösung", "GPT-4"]])


def written(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode()


@SEEDED
@given(HEADERS, ROWS, SEPARATORS, st.sampled_from([[], [["Results"], []]]), st.booleans())
def test_a_table_with_a_header_is_read_whole(header, rows, separator, titles, compressed):
    data = written([*titles, header, *rows], separator)
    table = read_table(Upload("f.csv", gzip.compress(data) if compressed else data))
    assert (table.columns, table.rows, table.header_row) == (header, rows, len(titles) + 1)
    assert read_table(Upload("f.csv", data), header_row=table.header_row).rows == rows


@SEEDED
@given(ROWS, SEPARATORS)
def test_a_table_with_no_header_loses_no_case_unless_it_is_asked_about(rows, separator):
    table = read_table(Upload("f.csv", written(rows, separator)))
    if not table.header_is_unclear:
        assert table.values("column 1") == [row[0] for row in rows]


@SEEDED
@given(st.lists(QUESTIONS, min_size=1, max_size=12))
def test_each_line_of_plain_text_is_one_prompt(prompts):
    table = read_table(Upload("f.txt", "\n".join(prompts).encode()))
    assert table.rows == [[prompt] for prompt in prompts]


@SEEDED
@given(st.text('ab1 ,;\t|"\n\r?%', max_size=60), st.sampled_from([None, 0, 1, 2]))
def test_any_text_gives_an_even_table_or_a_message(text, header_row):
    with suppress(EvalcoreError):
        table = read_table(Upload("f.csv", text.encode()), header_row=header_row)
        table = without_totals(table, Columns(input=table.columns[0]))
        assert {len(row) for row in table.rows} == {len(table.columns)}
        assert len(table.lines) == len(table.rows)
