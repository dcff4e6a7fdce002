"""Reports that list every result: as Parquet, as a data frame, and through a pool of processes."""

import io
import json

import pandas as pd
import pytest

import evalcore
from evalcore import EvalcoreError
from evalcore.store import chunks
from tests.support.workers import sums

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def report(tmp_path):
    return evalcore.run(sums(tmp_path, 120), scorers=["answer"])


def test_parquet_has_the_rows_of_the_csv_report_with_their_types(report):
    table = pd.read_parquet(io.BytesIO(report.to_bytes("parquet")))
    written = pd.read_csv(io.BytesIO(report.to_bytes("csv")), dtype=str, keep_default_na=False)
    assert list(table.columns) == list(written.columns)
    assert list(table["output"].fillna("")) == list(written["output"])
    score = next(name for name in table.columns if name.endswith("_score"))
    assert table[score].dtype == "float64"
    assert list(table[score].isna()) == list(written[score] == "")
    assert table[score].isna().any()


def test_parquet_keeps_a_formula_as_it_is(tmp_path):
    rows = [{"input": "=1+1", "expected": "2", "output": "@2"}]
    evalcore.run(rows, scorers=["exact"]).save(tmp_path / "results.parquet")
    table = pd.read_parquet(tmp_path / "results.parquet")
    assert (table["input"][0], table["output"][0]) == ("=1+1", "@2")


def test_a_parquet_report_is_read_back_as_the_same_cases(report, tmp_path):
    report.save(tmp_path / "again.parquet")
    again = evalcore.run(tmp_path / "again.parquet", scorers=["answer"])
    assert [run.summary.pass_rate for run in again.runs] == [
        run.summary.pass_rate for run in report.runs
    ]
    assert again.runs[0].dataset.cases_fingerprint == report.runs[0].dataset.cases_fingerprint


def test_parquet_is_never_printed(report, cli):
    ended = cli("report", 1, "--format", "parquet")
    assert (ended.code, "needs a file" in ended.err) == (2, True)
    with pytest.raises(EvalcoreError, match="is not text"):
        report.render("parquet")


def test_a_data_frame_has_the_values_of_the_parquet_report(report):
    frame = report.to_dataframe()
    table = pd.read_parquet(io.BytesIO(report.to_bytes("parquet")))
    assert len(frame) == 240
    pd.testing.assert_frame_equal(frame, table.set_axis(frame.columns, axis="columns"))


def contents(report):
    sheet = pd.read_excel(io.BytesIO(report.to_bytes("xlsx")), "Results")
    runs = json.loads(report.render("json"))["runs"]
    return report.to_bytes("csv"), runs, report.to_dataframe().to_csv(), sheet.to_csv()


def test_a_pool_writes_the_same_reports(report, monkeypatch, request):
    alone = contents(report)
    monkeypatch.setattr(chunks, "CHUNK_CHARS", 10 * chunks.LEAST_CHARS)
    pooled_batches = request.getfixturevalue("pooled_batches")
    assert contents(report) == alone
    assert len(pooled_batches) == 4 * (2 * 12 - 2)  # Only the first two chunks are not sent.


@pytest.mark.parametrize("column", ["result_run", "result_batch", "apostrophe_added_to"])
@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_column_that_is_named_like_a_reports_own_is_kept(tmp_path, workspace, column, ending):
    rows = [{"input": f"={n}?", "expected": "1", "output": "1", column: f"b{n}"} for n in range(2)]
    report = evalcore.run(rows, scorers=["exact"])
    assert report.to_dataframe().columns.is_unique
    report.save(tmp_path / f"again.{ending}")
    cases = workspace.datasets.cases(workspace.datasets.add(tmp_path / f"again.{ending}"))
    assert [list(case.metadata.values()) for case in cases] == [["b0"], ["b1"]]
