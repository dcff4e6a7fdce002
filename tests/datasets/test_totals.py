"""Closing rows of totals are left out, and cases that only look like them are kept."""

import json

import pytest

import evalcore
from evalcore.datasets import read_table
from evalcore.datasets.sheets.totals import without_totals
from evalcore.records.columns import Columns
from evalcore.records.files import Upload
from tests.support.tools import FAULTS

GRADED = (
    "id,question,output,score,ok\n"
    "1,Who wrote Emma?,Austen,5,pass\n2,Name a colour.,Up,2,fail\n3,Why?,Because,4,pass\n"
)
SUMS = "question,expected,output\n1+1,2,2\n2+2,4,5\n3+3,6,6\n"
SCORES = "question,a,b\nWho wrote Emma?,1,0\nName a colour.,1,1\nWhy?,0,0\n"


def trimmed(text):
    table = read_table(Upload("f.csv", text.encode()))
    roles = {name: name for name in ("id", "expected") if name in table.columns}
    return without_totals(table, Columns(input="question", outputs=("output",), **roles))


@pytest.mark.parametrize(
    "text",
    [
        GRADED + "Total,,,11,\n",
        GRADED + ",Average,,3.67,67%\n",
        GRADED + ",,Mean score:,3.7,2 of 3\n",
        GRADED + "\nSummary,,,,\n,Total,,11,2\n,Average,,3.67,\n,Std dev,,1.53,#DIV/0!\n",
        GRADED + ",,,3.67,\n",
        GRADED + "4,Average,,3.67,\n",
        SUMS + "Total,12,13\n",
        SUMS + "Accuracy,,67%\n",
        SCORES + "Pass rate,67%,33%\nTotal,2,1\n",
    ],
)
def test_closing_rows_are_left_out_and_said_so(text):
    table = trimmed(text)
    left_out = len([line for line in text.splitlines() if line]) - 4
    assert (len(table.rows), len(table.lines), len(table.warnings)) == (3, 3, left_out)
    assert f"Left out row {len(text.splitlines())}, a row of totals" in table.warnings[-1]


@pytest.mark.parametrize(
    "text",
    [
        SUMS + "Sum,6,13\n",
        SUMS + "Mean,4,4\n",
        SUMS + "Total,7,\n",
        SUMS + "Sum of 3 and 9?,12,13\n",
        SUMS + "7,7,7\n",
        GRADED + "4,Average,The usual value,3,pass\n",
        GRADED + "4,Sum,12,3,\n",
        GRADED + "4,,,4,\n",
        "question\nWho wrote Emma?\nName a colour.\nWhy?\nTotal\n",
    ],
)
def test_a_real_case_is_kept(text):
    table = trimmed(text)
    assert (len(table.rows), table.warnings) == (4, [])


def test_a_footnote_under_the_totals_is_left_out_with_them():
    table = trimmed(GRADED + ",Average,,3.67,\n\nGraded on 3 May.,,,,\n")
    assert len(table.rows) == 3
    assert table.warnings[-1] == "Left out row 7, a note under the totals: “Graded on 3 May.”."


def test_an_average_that_is_out_of_date_is_still_no_case():
    table = trimmed("question,a,b\nWho wrote Emma?,4,2\nName a colour.,5,1\nAverage,4.2,1.9\n")
    assert len(table.rows) == 2


def test_a_case_named_sum_is_kept_above_a_row_of_totals():
    assert trimmed(SUMS + "Sum,9,9\nTotal,,3\n").rows[-1] == ["Sum", "9", "9"]


def test_the_last_case_named_sum_is_scored(workspace):
    report = evalcore.run(FAULTS / "last_case_named_sum.csv", scorers=["answer"])
    (run,) = json.loads(report.render("json"))["runs"]
    assert [result["status"] for result in run["results"]] == ["passed", "passed", "failed"]
