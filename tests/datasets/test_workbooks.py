"""A workbook is read as its sheet shows it."""

import io
import json
import zipfile
from datetime import datetime, time, timedelta

import openpyxl
import pytest
from openpyxl.styles import Font

import evalcore
from evalcore import EvalcoreError
from evalcore.datasets import build, read_table, sheet_names
from evalcore.records.files import Upload
from tests.support.tools import FAULTS

DAY = datetime.fromisoformat("2024-03-09")


def workbook(rows, *, merged=(), bold_row=None):
    """Make a workbook. A cell that is a tuple is a value with its format."""
    book = openpyxl.Workbook()
    for line, row in enumerate(rows, 1):
        for column, content in enumerate(row, 1):
            value, number_format = content if isinstance(content, tuple) else (content, "General")
            cell = book.active.cell(line, column, value)
            cell.number_format = number_format
            cell.font = Font(bold=line == bold_row)
    for cells in merged:
        book.active.merge_cells(cells)
    file = io.BytesIO()
    book.save(file)
    return Upload("f.xlsx", file.getvalue())


def statuses(file):
    report = json.loads(evalcore.run(file, scorers=["answer"]).render("json"))
    return [[result["status"] for result in run["results"]] for run in report["runs"]]


def test_a_cell_is_what_the_sheet_shows():
    shown = {
        (1 / 3, "0.00"): "0.33",
        (2.675, "0.00"): "2.68",
        (0.1234, "0.0%"): "12.3%",
        (1234.5, '"$"#,##0.00'): "$1,234.50",
        (-1234.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)'): "$(1,234.50)",
        (1234.5, "#,##0.00\\ [$€-407]"): "1,234.50 €",
        (1001, "00000"): "01001",
        (1.75, "# ?/?"): "1 3/4",
        (12, '0 "kg"'): "12 kg",
        (5, ";;;"): "5",
        (1e300, "0.00"): "1e+300",
        (True, "General"): "TRUE",
        (DAY, "dd.mm.yyyy"): "09.03.2024",
        (DAY, 'd\\. mmm "vol." yy'): "9. Mar vol. 24",
        (DAY, "mmmm yyyy"): "March 2024",
        (DAY, "[$-F800]dddd\\,\\ mmmm\\ d\\,\\ yyyy"): "Saturday, March 9, 2024",
        (DAY, "mm-dd-yy"): "2024-03-09",
        (DAY, "YYYY-MM-DD HH:MM:SS"): "2024-03-09",
        (DAY.replace(year=1850), "d mmm yyyy"): "1850-03-09",
        (DAY.replace(year=1850), "mmm yyyy"): "1850-03-09",
        (time(9, 30), "h:mm"): "9:30",
        (time(14, 5), "h:mm AM/PM"): "2:05 PM",
        (timedelta(hours=26, minutes=5), "[h]:mm"): "26:05",
    }
    table = read_table(workbook([["input"], *([cell] for cell in shown)]))
    assert table.values("input") == list(shown.values())


def test_an_answer_that_equals_what_the_cell_shows_passes(workspace):
    assert statuses(FAULTS / "rounded.xlsx") == [["passed"] * 6, ["failed"] * 6]
    assert statuses(FAULTS / "sheet_dates.xlsx") == [["passed"] * 4]


def test_the_value_behind_a_format_passes_too_and_a_wrong_one_does_not(workspace, tmp_path):
    answers = [
        ((0.125, "0.0"), "0.125", "0.2"),
        ((0.125, "0%"), "12.5%", "14%"),
        ((1_534_000, '0.0,,"M"'), "1,534,000", "1,634,000"),
        ((DAY, "dd/mm/yyyy"), "9 March 2024", "10 March 2024"),
        ((DAY, "mmm-yy"), "March 2024", "April 2024"),
    ]
    rows = [[f"Question {number}?", *cells] for number, cells in enumerate(answers)]
    path = tmp_path / "f.xlsx"
    path.write_bytes(workbook([["input", "expected", "output_a", "output_b"], *rows]).data)
    assert statuses(path) == [["passed"] * 5, ["failed"] * 5]


def test_scores_and_ids_keep_the_digits_that_their_format_hides():
    rows = [
        ["id", "question", "output", "score"],
        [(123456789012, "0.00E+00"), "Why?", "So.", (3.5, "0")],
        [(123456789013, "0.00E+00"), "How?", "Thus.", (4.25, "0.0")],
        [(7, '"Q-"000'), "Who?", "She.", (2, '0 "points"')],
    ]
    cases = build(read_table(workbook(rows))).cases
    assert [case.id for case in cases] == ["123456789012", "123456789013", "Q-007"]
    assert [case.recorded("output")[0].scores[0][1] for case in cases] == ["3.5", "4.25", "2"]


@pytest.mark.parametrize("name", ["cover_sheet.xlsx", "summary_sheet.xlsx"])
def test_the_sheet_of_cases_is_read_and_not_the_one_before_it(name):
    table = read_table(FAULTS / name)
    assert (table.sheets[0], table.header_row, len(table.rows)) == ("Q3 cases", 4, 8)
    assert table.columns[1] == "What the customer wrote"
    assert sheet_names(FAULTS / name) == ("Read me", "Q3 cases")


def test_a_sheet_that_cannot_be_read_names_the_others():
    with pytest.raises(EvalcoreError, match=r"two columns .* also has “Q3 cases” \(--sheet\)"):
        read_table(FAULTS / "summary_sheet.xlsx", sheet="Read me")


def test_a_damaged_sheet_keeps_no_other_from_being_read():
    damaged = io.BytesIO()
    with zipfile.ZipFile(FAULTS / "cover_sheet.xlsx") as old, zipfile.ZipFile(damaged, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name)[:-200] if "sheet1.xml" in name else old.read(name))
    assert len(read_table(Upload("f.xlsx", damaged.getvalue())).rows) == 8


def test_a_blank_header_cell_loses_no_case():
    table = read_table(FAULTS / "blank_header_cell.xlsx")
    assert len(table.rows) == 8
    assert table.columns[1:] == [
        "What the customer wrote",
        "What we should say",
        "Bot v1",
        "Bot v2",
    ]


def test_a_bold_first_row_is_a_header():
    rows = [["Land", "Hauptstadt"], ["Peru", "Lima"], ["Chad", "N'Djamena"]]
    assert read_table(workbook(rows)).header_is_unclear
    assert not read_table(workbook(rows, bold_row=1)).header_is_unclear


def test_merged_cells_in_a_header_name_each_column():
    rows = [
        ["Question", "GPT", None, "Claude", None],
        [None, "Answer", "Score", "Answer", "Score"],
        ["Who wrote Emma?", "Austen", 5, "Eliot", 1],
        ["Name a colour.", "red", 4, "up", 2],
    ]
    dataset = build(read_table(workbook(rows, merged=["A1:A2", "B1:C1", "D1:E1"]))).dataset
    assert (dataset.size, dataset.outputs) == (2, ("GPT Answer", "Claude Answer"))
    assert len(dataset.scores) == 1


def test_a_question_that_is_merged_over_its_models_belongs_to_each():
    rows = [
        ["question", "model", "output"],
        *[["Why?", "a", "So."], [None, "b", "Because."]],
        *[["How?", "a", "Thus."], [None, "b", "Well."]],
    ]
    cases = build(read_table(workbook(rows, merged=["A2:A3", "A4:A6"]))).cases
    assert [(case.input, case.outputs["b"]) for case in cases] == [
        ("Why?", "Because."),
        ("How?", "Well."),
    ]
