"""Files as people really save them."""

import io
import json
import zipfile
from datetime import date

import openpyxl
import pandas as pd
import pytest

import evalcore
from evalcore import EvalcoreError
from evalcore.datasets import build, read_table
from evalcore.records.files import Upload

CLEAN = 'id,input,expected,output_a\n1,"Un café, s’il vous plaît",oui,non\n2,Two,2,2\n'
ROWS = [
    ["id", "input", "expected", "output_a"],
    [1, "Un café, s’il vous plaît", "oui", "non"],
    [2, "Two", 2, 2],
]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def cases(data, name="f.csv", **options):
    data = data.encode() if isinstance(data, str) else data
    return build(read_table(Upload(name, data), **options)).cases


def plain(read_cases):
    return [(case.id, case.input, case.expected, *case.outputs.values()) for case in read_cases]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def joined(separator):
    return "".join(separator.join(map(str, row)) + "\n" for row in ROWS)


VARIANTS = {
    "mark.csv": CLEAN.encode("utf-8-sig"),
    "semicolons.csv": joined(";"),
    "tabs.tsv": joined("\t"),
    "bars.txt": joined("|"),
    "windows.csv": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "unicode-text.txt": joined("\t").encode("utf-16"),
    "title.csv": "Evaluation, March\n\n" + CLEAN,
    "padded-title.csv": "Questions,,,\n,,,\n" + CLEAN,
    "details.csv": "Exported:,2026-03-01\nModel:,x\n\n" + CLEAN,
    "empty-rows.csv": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "capitals.CSV": CLEAN.replace("id,input,expected,output_a", " ID,Input ,EXPECTED,Output A"),
    "spaces.csv": 'id, input, expected, output_a\n1, "Un café, s’il vous plaît", oui, non\n2, Two, 2, 2',
    "declared.csv": "sep=;\n" + joined(";"),
    "trailing.csv": CLEAN.replace("\n", ",\n"),
    "joined-files.csv": CLEAN.replace("2,Two", "id,input,expected,output_a\n2,Two"),
    "totals.csv": CLEAN + "Total,,2,2\n",
    "list.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"name": "x", "cases": RECORDS}),
    "pandas.json": pd.DataFrame(RECORDS).to_json(),
    "lines.jsonl": "\r\n\r\n".join(map(json.dumps, RECORDS)).encode("utf-8-sig"),
    "book.xlsx": workbook(Sheet=ROWS),
    "titled.xlsx": workbook(
        Notes=[["Read me"]], Data=[["Evaluation"], [], *([None, *r] for r in ROWS)]
    ),
    "table.parquet": pd.DataFrame(RECORDS).astype(str).to_parquet(),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_gives_the_same_cases_as_the_clean_file(name):
    expected = [("1", "Un café, s’il vous plaît", "oui", "non"), ("2", "Two", "2", "2")]
    assert plain(cases(VARIANTS[name], name)) == expected


def test_commas_under_a_semicolon_header_stay_in_their_cell():
    (case,) = cases("input;expected\nA, b, c;1,5\n")
    assert (case.input, case.expected) == ("A, b, c", "1,5")


def test_a_single_column_keeps_its_commas():
    assert [case.input for case in cases("question\nWhat is 1,000 + 2?\nWhy, oh why?\n")] == [
        "What is 1,000 + 2?",
        "Why, oh why?",
    ]


@pytest.mark.parametrize(
    "cell",
    [
        "N/A",
        "None",
        "007",
        "107505301260286111",
        '{"answer":""}',
        "{{foo}}",
        "{# x",
        "file://note.txt",
        "javascript:1",
        "'=1",
        "x" * 140_000,
    ],
    ids=lambda cell: cell[:20],
)
def test_a_cell_stays_text_through_storage_prompt_and_export(cell, workspace, tmp_path):
    path = tmp_path / "cells.csv"
    path.write_text(f"input,expected\n{cell},{cell}\n")
    report = evalcore.run(path, models=[lambda prompt: prompt], prompt="{input}", scorers=["exact"])
    (result,) = json.loads(report.render("json"))["runs"][0]["results"]
    assert (result["input"], result["expected"], result["output"]) == (cell, cell, cell)
    assert cases(report.to_bytes("csv"))[0].input == cell


def test_json_numbers_keep_their_spelling():
    (case,) = cases('{"id": 107505301260286111, "input": "x", "expected": 1.50}', "f.jsonl")
    assert (case.id, case.expected) == ("107505301260286111", "1.50")


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("f.csv", "input,expected\na,1\nb,2,3\n", "line 3: the row has 3 cells"),
        ("f.csv", "input,expected\nb,2,3\n", "line 2: the row has 3 cells"),
        ("f.csv", "input,expected,output\na,1,1\nb\nc,2,2\n", "line 3: the row has 1 cell"),
        ("f.csv", 'input,expected\na,1\n"b,2\nc,3\n', "line 3: a cell opens a double quote"),
        ("f.csv", "", "is empty"),
        ("f.csv", "\n\n,,\n", "is empty"),
        ("f.csv", "input,expected\n", "no rows"),
        ("f.csv", "input,input\na,b\n", "two columns named"),
        ("f.csv", "x,y\na,b\n", "whether row 1 of f.csv names the columns"),
        ("f.csv", "id,input\n7,a\n7,b\n", "the id “7” is in rows 2 and 3"),
        ("f.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "not a text file"),
        ("f.csv", "input\n" + "x" * 2_000_001, "limit of 2,000,000 characters"),
        ("f.csv", "input,b\nx" + "," * 20_000_000, "20,000,000 characters a line"),
        ("f.jsonl", '{"input": "a"}\n{"input": \n', "not valid JSON"),
        ("f.json", "[1, 2]", "must be an object"),
        ("f.json", '[{"input": ' + "[" * 70 + "]" * 70 + "}]", "limit of 64 levels"),
        ("f.json", "[" * 100_000, "limit of 64 levels"),
        ("f.xlsx", b"PK\x03\x04 broken", "not a readable Excel workbook"),
        ("f.xlsx", workbook(S=[["input"], ["=1+1"]]), "A2: the formula has no saved value"),
        ("f.xls", b"anything", "Save it as .xlsx"),
        ("f.parquet", b"PAR1 broken", "not a readable Parquet file"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "bytes",
)
def test_a_broken_file_is_refused_with_its_cause(name, data, message):
    with pytest.raises(EvalcoreError, match=message):
        cases(data, name)


def test_an_oversized_file_is_refused_before_it_is_read(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(500_000_001)
    with pytest.raises(EvalcoreError, match="limit of 500 MB"):
        read_table(tmp_path / "huge.csv")


def test_a_workbook_that_unpacks_past_the_limit_is_refused():
    file = io.BytesIO()
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/x.xml", "w") as part,
    ):
        for _ in range(51):
            part.write(bytes(10_000_000))
    with pytest.raises(EvalcoreError, match="unpacks to more than"):
        cases(file.getvalue(), "f.xlsx")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("f.csv", "input\n" + "a\n" * 4),
        ("f.jsonl", '{"input": "a"}\n' * 4),
        ("f.xlsx", workbook(S=[["input"], *[["a"]] * 4])),
        ("f.parquet", pd.DataFrame({"input": ["a"] * 4}).to_parquet()),
    ],
    ids=["csv", "jsonl", "xlsx", "parquet"],
)
def test_every_format_has_the_limit_on_rows(name, data, monkeypatch):
    monkeypatch.setattr("evalcore.datasets.table.MAX_ROWS", 3)
    with pytest.raises(EvalcoreError, match="limit of 3 rows"):
        cases(data, name)


def test_a_guessed_encoding_is_named_with_a_sample_and_can_be_chosen():
    file = Upload("f.csv", "input\nŘeka je příliš hluboká\n".encode("cp1250"))
    assert "choose another encoding" in read_table(file).warnings[0]
    chosen = read_table(file, "cp1250")
    assert (chosen.rows, chosen.warnings) == ([["Řeka je příliš hluboká"]], [])
    with pytest.raises(EvalcoreError, match="not valid utf-8"):
        read_table(file, "utf-8")


def test_a_sheet_can_be_chosen_and_cells_read_as_excel_shows_them():
    data = workbook(
        First=ROWS, Second=[["input", "expected"], [date(2026, 3, 1), 0.1 + 0.2], [True, 10.0]]
    )
    assert [(case.input, case.expected) for case in cases(data, "f.xlsx", sheet="second")] == [
        ("2026-03-01", "0.3"),
        ("TRUE", "10"),
    ]
    with pytest.raises(EvalcoreError, match="“First”, “Second”"):
        cases(data, "f.xlsx", sheet="Third")


@pytest.mark.reference
def test_csv_spectrum(reference):
    files = sorted((reference / "csv-spectrum" / "csvs").glob("*.csv"))
    assert len(files) == 11
    for file in files:
        table = read_table(file)
        twin = json.loads((file.parents[1] / "json" / f"{file.stem}.json").read_bytes())
        assert [dict(zip(table.columns, row, strict=True)) for row in table.rows] == twin, file.name


def test_quotes_in_a_plain_tsv_are_text_and_swallow_no_row():
    read_cases = cases(
        'input\toutput\nq1\t"cut off\nq2\tb\nq3\tsize 5"\n"Hello" in French?\td\n', "f.tsv"
    )
    assert [(case.input, case.outputs["output"]) for case in read_cases] == [
        ("q1", '"cut off'),
        ("q2", "b"),
        ("q3", 'size 5"'),
        ('"Hello" in French?', "d"),
    ]
    assert cases('input\toutput\nq\t"two\nlines"\n', "f.tsv")[0].outputs == {"output": "two\nlines"}
