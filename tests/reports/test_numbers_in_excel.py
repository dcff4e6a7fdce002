"""The summary sheet of a report of runs holds its figures as numbers, and its names as text."""

import io
import re

import openpyxl
import pytest

import evalcore

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def summary_of(report):
    return openpyxl.load_workbook(io.BytesIO(report.to_bytes("xlsx")))["Summary"]


def first_row_under(sheet, title):
    """The cells of the first row of a table, by the names of their columns."""
    top = next(row[0].row for row in sheet.iter_rows() if row[0].value == title)
    return {name.value: cell for name, cell in zip(sheet[top + 1], sheet[top + 2], strict=True)}


def test_rates_intervals_and_gaps_are_exact_numbers():
    rows = [
        {"input": f"Say {n}.", "expected": n, "3.5": n if n else -1, "4": -1} for n in range(30)
    ]
    report = evalcore.run(rows, outputs=["3.5", "4"], scorers=["numeric"])
    sheet = summary_of(report)
    run = first_row_under(sheet, "Runs")
    assert run["Model"].value == "3.5"
    assert (run["Pass rate"].value, run["Pass rate"].number_format) == (
        pytest.approx(29 / 30),
        "0.0%",
    )
    interval = (run["95% interval, low"].value, run["95% interval, high"].value)
    assert interval == pytest.approx(report.runs[0].summary.pass_rate_ci)
    assert (run["Passed"].value, run["Errors"].value) == (29, 0)
    gap = first_row_under(sheet, "Mean score on each scorer and criterion")["B − A (points)"]
    assert gap.value == pytest.approx(-2900 / 30)
    assert first_row_under(sheet, "Quality and length")["Mean latency"].value is None
    texts = [cell for row in sheet.values for cell in row[2:] if isinstance(cell, str)]
    assert not [text for text in texts if re.fullmatch(r"[-−+$]?[\d.,]+%?( to .*)?|–", text)]


def test_a_files_own_score_is_a_number_that_shows_its_scale():
    rows = [{"input": f"Say {n}.", "output": "Yes.", "rating": 8 + n % 2} for n in range(10)]
    score = first_row_under(summary_of(evalcore.run(rows, scale="0,10")), "Runs")["Score"]
    assert (score.value, score.number_format) == (pytest.approx(8.5), '#,##0.00" out of 10"')
