"""Reports in every format."""

import csv
import io
import json
import re
import subprocess
import sys

import jsonschema
import openpyxl
import pandas as pd
import pytest
from junitparser import JUnitXml
from markdown_it import MarkdownIt

import evalcore
from evalcore import EvalcoreError, Workspace
from evalcore.datasets import build, read_table
from evalcore.records.files import Upload
from evalcore.reports.colours import GREY, model_colours
from evalcore.reports.documents import json_schema
from evalcore.reports.formats import FORMATS
from tests.support.server import error, verdict
from tests.support.tools import ROOT, TICKETS, document, numbers

SCHEMA = ROOT / "docs" / "report.schema.json"
NASTY = '=HYPERLINK("x") <img src=x> ![](http://127.0.0.1/x) **b** | \x1b[31m\x00\x0b ]]> @all'


@pytest.fixture
def nasty():
    rows = [
        {
            "id": f"={n}",
            "input": NASTY + str(n),
            "expected": "ok",
            "topic": NASTY,
            "output_a": "ok",
            NASTY: NASTY,
        }
        for n in range(3)
    ]
    a, b = evalcore.run(rows, outputs=["output_a", NASTY], scorers=["exact"]).runs
    return evalcore.report(a, b, title=NASTY)


@pytest.fixture
def rich_report(server, tmp_path):
    """Repeats, a judge, errors and a budget that ran out."""
    server.answer = lambda seen: (
        verdict() if seen.model == "j" else error(400) if seen.prompt == "say 1" else seen.prompt
    )
    options = {
        "judge": "compatible:j",
        "price": "0,1000",
        "max_tokens": 10,
        "judge_max_tokens": 10,
        "budget_usd": 0.3,
        "concurrency": 1,
    }
    return evalcore.run(
        numbers(tmp_path, 12),
        models=["compatible:a", "compatible:b"],
        base_url=server.url,
        scorers=["numeric"],
        repeats=2,
        **options,
    )


def test_the_published_schema_is_that_of_the_models():
    assert json.loads(SCHEMA.read_bytes()) == json_schema(), "run `make docs`"


def test_every_kind_of_json_report_validates(nasty, rich_report):
    gate = evalcore.gate(
        {
            "stages": [
                {"name": "s", "dataset": str(TICKETS), "output": "output_a", "scorers": "numeric"}
            ]
        }
    )
    for report in (nasty, rich_report, evalcore.report(nasty.runs[0]), evalcore.report(gate)):
        jsonschema.validate(document(report), json.loads(SCHEMA.read_bytes()))


def test_a_report_gives_the_same_figures_in_another_workspace(
    rich_report, tmp_path, cli, monkeypatch
):
    def figures(found):
        return [
            found["comparison"],
            found["usage"],
            found["metrics"],
            *(
                [r[k] for k in ("summary", "results", "failures", "status", "settings")]
                for r in found["runs"]
            ),
        ]

    before = document(rich_report)
    rich_report.save(tmp_path / "r.json")
    monkeypatch.setenv("EVALCORE_HOME", str(tmp_path / "other"))
    for _ in range(2):
        assert [
            run["id"] for run in cli("import", tmp_path / "r.json", "--format", "json").json["runs"]
        ] == ["1", "2"]
    rounded = [
        json.loads(json.dumps(figures(found)), parse_float=lambda x: round(float(x), 9))
        for found in (cli("report", 1, 2, "--format", "json").json, before)
    ]
    assert rounded[0] == rounded[1]
    assert "imported from a report" in cli("resume", 1).err


def test_a_damaged_report_stores_nothing(nasty, tmp_path):
    other, found = Workspace(tmp_path / "other"), document(nasty)
    del found["runs"][1]["results"][0]
    for data, message in (
        (json.dumps(found), "lacks cases"),
        ('{"schema_version": 2}', "newer Evalcore"),
        ("{}", "not an Evalcore report"),
    ):
        with pytest.raises(EvalcoreError, match=message):
            other.reports.import_report(Upload("r.json", data.encode()))
    assert not other.runs.all() and not other.datasets.all()


@pytest.mark.parametrize("format", ["text", "summary", "markdown", "junit", "html"])
def test_no_control_character_is_written(format, nasty):
    assert not {"\x1b", "\x00", "\x0b"} & set(nasty.render(format))


def test_text_stays_text_in_html_and_markdown(nasty):
    for page in (
        nasty.render("html"),
        MarkdownIt().enable("table").render(nasty.render("markdown")),
    ):
        assert "&lt;img src=x&gt;" in page and "**b**" in page
        assert "<img" not in page and "<a " not in page and "<script" not in page


def test_a_model_has_the_same_colour_in_html_as_on_the_pages(workspace):
    evalcore.run(TICKETS, scorers=["numeric"])
    colours = model_colours(workspace.runs.all())
    page = workspace.reports.of_runs(["2", "1"]).render("html")
    marks = {name: colour for colour, name in re.findall('color="(.*?)".*label="(.*): ', page)}
    assert marks["output_a"] == marks["category: refunds"] == colours["output_a"]
    assert marks["output_b"] == colours["output_b"] != colours["output_a"]
    assert marks["All cases"] == GREY


def test_no_cell_is_a_formula_and_the_export_reads_back_as_the_same_cases(nasty, workspace):
    cells = [
        cell for row in csv.reader(io.StringIO(nasty.render("csv"), newline="")) for cell in row
    ]
    assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]
    book = openpyxl.load_workbook(io.BytesIO(nasty.to_bytes("xlsx")))
    assert {cell.data_type for sheet in book for row in sheet for cell in row} <= {"s", "n"}
    assert build(
        read_table(Upload("r.xlsx", nasty.to_bytes("xlsx")))
    ).cases == workspace.datasets.cases(workspace.datasets.get("dataset"))


def test_the_csv_of_results_reads_back_as_the_same_cases(workspace):
    data = evalcore.run(TICKETS, scorers=["numeric"]).to_bytes("csv")
    assert build(read_table(Upload("r.csv", data))).cases == build(read_table(TICKETS)).cases


def test_an_independent_parser_reads_the_junit_file(nasty, rich_report):
    for report in (nasty, rich_report):
        for suite, run in zip(
            JUnitXml.fromstring(report.to_bytes("junit")), report.runs, strict=True
        ):
            stated = (suite.tests, suite.failures, suite.errors)
            suite.update_statistics()
            assert stated == (suite.tests, suite.failures, suite.errors)
            assert (suite.failures, sum(case.is_passed for case in suite)) == (
                run.summary.failed,
                run.summary.passed,
            )
            assert bool(suite.errors) == (run.status != "completed")


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_from_the_command_line(format, cli, tmp_path):
    evalcore.run(TICKETS, scorers=["numeric"])
    target = tmp_path / f"out{FORMATS[format].suffix}"
    assert (
        cli("compare", 1, 2, "--out", target, "--format", format, "--title", "March check").code
        == 0
    )
    if format == "xlsx":
        text = str(list(openpyxl.load_workbook(target)["Summary"].values))
    elif format == "parquet":
        text = pd.read_parquet(target).to_csv()
    else:
        text = target.read_text("utf-8")
    assert ("Q200" if format in ("csv", "parquet") else "March check") in text


def test_a_file_is_written_whole_or_not_at_all(nasty, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    folder = tmp_path / "out"
    folder.mkdir()
    (folder / "r.json").write_text("the old one")
    monkeypatch.setattr("evalcore.reports.writers.json_report.result_fields", fail)
    with pytest.raises(EvalcoreError, match="No space left"):
        nasty.save(folder / "r.json")
    assert [path.read_text() for path in folder.iterdir()] == ["the old one"]


def test_a_later_report_of_a_resumed_run_imports_with_its_own_figures(server, tmp_path):
    paid = {"base_url": server.url, "price": "0,1", "max_tokens": 5, "budget_tokens": 25}
    stopped = evalcore.run(
        numbers(tmp_path, 12), models=["compatible:m"], scorers="numeric", **paid
    )
    early = stopped.render("json")
    late = evalcore.resume("1", budget_tokens=500).render("json")
    other = Workspace(tmp_path / "other")
    files = [Upload("report.json", text.encode()) for text in (early, late, late, early)]
    runs = [other.reports.import_report(file)[0] for file in files]
    assert [(run.id, run.totals.results) for run in runs] == [
        ("1", 5),
        ("2", 12),
        ("2", 12),
        ("1", 5),
    ]


def test_junit_shows_an_unscored_sample_as_an_error(server, tmp_path):
    judged = {"judge": "compatible:j", "judge_sample": 2, "base_url": server.url}
    report = evalcore.run(
        numbers(tmp_path, 4), models=["compatible:m"], scorers="numeric", **judged
    )
    (suite,) = JUnitXml.fromstring(report.render("junit").encode())
    assert (suite.tests, suite.errors) == (5, 1)
    assert "2 results of its sample" in list(suite)[-1].result[0].message


def test_two_runs_of_one_model_with_a_winner_have_an_html_report():
    for output in "01":
        rows = [{"input": f"q{n}", "expected": "1", "output": output} for n in range(20)]
        evalcore.run(rows, scorers=["exact"])
    assert "output (run 2) is better" in evalcore.report("1", "2").render("html")


@pytest.mark.parametrize(
    ("module", "libraries"),
    [
        ("evalcore.cli", {"numpy", "pandas", "pyarrow", "aiohttp", "loky", "distributed"}),
        ("evalcore.reports.report", {"jinja2", "xlsxwriter", "pandas", "rich.table"}),
    ],
)
def test_heavy_libraries_load_only_when_they_are_used(module, libraries):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=ROOT).split()
    assert not libraries & set(loaded)
