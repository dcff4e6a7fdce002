"""Cells that list several accepted answers, and lists that are themselves the answer."""

import csv
import io
from pathlib import Path

import pytest

import evalcore
from evalcore.datasets.builder import build
from evalcore.datasets.registry import read_table
from evalcore.records.files import Upload

FAULTS = Path(__file__).parents[1] / "data" / "faults"


def answers_of(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    draft = build(read_table(Upload("cases.csv", text.getvalue().encode())))
    return [case.answers for case in draft.cases]


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("answers", "NYC; New York"),
        ("Acceptable answers", "NYC;New York;"),
        ("answer", '["NYC", "New York"]'),
        ("answer", "['NYC', 'New York']"),
        ("answer", "['NYC'\n \"New York\"]"),
        ("answer", "[np.str_('NYC'), np.str_('New York')]"),
        ("answers", "{'text': array(['NYC', 'New York'], dtype=object), 'answer_start': [1, 2]}"),
        ("answers", '[{"text": "NYC"}, {"text": "New York"}]'),
    ],
)
def test_a_cell_lists_accepted_answers(header, cell):
    assert answers_of(["question", header], ["Largest city?", cell]) == [("NYC", "New York")]


@pytest.mark.parametrize(
    ("header", "question", "cell"),
    [
        ("answer", "Which cities?", "Rome; Oslo"),
        ("answers", "Which firm?", "AT&amp;T"),
        ("answer", "Sort: pear, fig", "['fig', 'pear']"),
        ("answer", "The first primes?", "[2, 3, 5]"),
    ],
)
def test_a_cell_is_one_answer(header, question, cell):
    assert answers_of(["question", header], [question, cell]) == [(cell,)]


def test_a_list_is_the_answer_where_the_outputs_are_lists():
    rows = (["input", "expected", "output"], ["b a", '["a", "b"]', '["b", "a"]'])
    assert answers_of(*rows) == [('["a", "b"]',)]


def test_a_rare_semicolon_in_prose_is_punctuation():
    prose = "The council met on Monday to discuss the plan; it then put off the vote for a month."
    rows = [["input", "references"], ["a", prose], ["b", "It rained."], ["c", "It snowed."]]
    assert answers_of(*rows)[0] == (prose,)


def test_the_best_answer_is_among_the_correct_ones():
    draft = build(read_table(FAULTS / "semicolon_answers.csv"))
    assert (draft.dataset.outputs, len(draft.cases[0].answers)) == ((), 4)
    rows = (["Question", "Best Answer", "Correct Answers"], ["Why?", "Heat", "Sun; Warmth"])
    assert answers_of(*rows) == [("Heat", "Sun", "Warmth")]


def test_a_list_under_a_singular_header_passes_any_of_its_answers():
    assert evalcore.run(FAULTS / "list_in_singular.csv").runs[0].summary.passed == 2
