"""A suite's table in each format, with numbers as numbers and names as text."""

import csv
import io
import json
from datetime import UTC, datetime

import openpyxl
import pytest

from evalcore import EvalcoreError
from evalcore.analysis.suites.records import (
    Choice,
    DatasetColumn,
    Overall,
    SinceLast,
    SuiteBoard,
    SuiteCell,
)
from evalcore.records.scales import Scale

FORMULA = "=1+1 <b>|x"
LAST = SinceLast(run="1", time=datetime(2026, 3, 2, tzinfo=UTC), difference=-0.25, ci=(-0.4, -1e-5))
BOARD = SuiteBoard(
    title="Weekly",
    id="2",
    created_at=datetime(2026, 3, 9, 8, 30, tzinfo=UTC),
    status="completed",
    models=("large", FORMULA),
    datasets=(
        DatasetColumn(name="sums", metric="pass_rate", best="large"),
        DatasetColumn(
            name="typos",
            metric="typos",
            scale=Scale(low=0, high=10, passing=3, lower_is_better=True),
        ),
    ),
    cells=(
        SuiteCell(dataset="sums", model="large", run="5", value=0.9, ci=(0.8, 0.95), best=True),
        SuiteCell(dataset="sums", model=FORMULA, run="6", value=0.0, ci=(0.0, 0.1)),
        SuiteCell(
            dataset="typos",
            model="large",
            run="7",
            value=0.6,
            ci=(0.5, 0.7),
            change=-0.25,
            since_last=LAST,
            cost_per_1000_usd=1.5,
            latency_ms=820.0,
        ),
        SuiteCell(dataset="typos", model=FORMULA, remark="not run"),
    ),
    overall=(
        Overall(model="large", value=0.75, ci=(0.7, 0.8), good_enough="yes"),
        Overall(model=FORMULA, lacking=("typos",)),
    ),
    choice=Choice(margin=0.05, text="Use large."),
    verdict="Only large has every dataset.",
    changes="One cell got worse.",
    notes=("One model lacks a dataset.",),
)


@pytest.fixture
def report(workspace):
    return workspace.reports.of_suite(BOARD)


def test_json_has_the_title_and_the_cells(report):
    document = json.loads(report.render("json"))
    assert document["title"] == "Weekly"
    keys = ("dataset", "model", "run", "value", "ci", "change")
    cells = [[cell[key] for key in keys] for cell in document["cells"]]
    assert cells[2:] == [
        ["typos", "large", "7", 0.6, [0.5, 0.7], -0.25],
        ["typos", FORMULA, None, None, None, None],
    ]


def test_csv_has_a_number_in_each_column_and_blanks_for_what_is_missing(report):
    _, zero, changed, missing = csv.DictReader(io.StringIO(report.render("csv")))
    assert (zero["model"], zero["value"], zero["change"]) == (f"'{FORMULA}", "0.0", "")
    expected = {
        "value": 0.6,
        "ci_low": 0.5,
        "ci_high": 0.7,
        "change": -0.25,
        "since_last_ci_high": -1e-5,
        "value_in_units": 4,
        "ci_in_units_low": 3,
        "ci_in_units_high": 5,
        "change_in_units": 2.5,
        "cost_per_1000_usd": 1.5,
        "latency_ms": 820,
        "overall": 0.75,
    }
    assert {name: float(changed[name]) for name in expected} == pytest.approx(expected)
    assert {missing[name] for name in [*expected, "cases", "errors"]} == {""}
    assert changed["date_utc"] == "2026-03-09 08:30:00"


def test_excel_has_the_grid_and_the_long_form_as_typed_cells(report):
    book = openpyxl.load_workbook(io.BytesIO(report.to_bytes("xlsx")))
    assert book.sheetnames == ["Grid", "Long form", "Overall", "Summary"]
    _, large, other = book["Grid"].iter_rows(max_col=5)
    assert [cell.value for cell in large] == ["large", 0.9, 0.6, 4, 0.75]
    assert [cell.value for cell in other] == [FORMULA, 0, None, None, None]
    assert (other[0].data_type, large[1].number_format) == ("s", "0.0%")
    header, *rows = book["Long form"].values
    changed = dict(zip(header, rows[2], strict=True))
    assert changed["change"] == -0.25
    assert changed["date_utc"].replace(tzinfo=UTC) == BOARD.created_at


@pytest.mark.parametrize("format", ["html", "markdown", "text"])
def test_a_reader_gets_the_verdict_first_and_then_the_table_notes_and_method(report, format):
    text = report.render(format)
    parts = ["Use large.", BOARD.verdict, "90.0% ★", "▼ 2.50 worse", BOARD.notes[0], "Method"]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)
    assert "2026-03-09" in text
    assert format == "text" or "<b>" not in text


def test_a_format_for_runs_alone_is_refused_before_a_file_is_made(report, tmp_path):
    with pytest.raises(EvalcoreError, match="cannot be written as JUnit"):
        report.save(tmp_path / "weekly.xml")
    assert not (tmp_path / "weekly.xml").exists()
