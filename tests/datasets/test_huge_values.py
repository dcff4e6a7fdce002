"""A huge JSON value is refused before it is decoded, and a file of many small ones is read."""

import io
import json
import tracemalloc

import pyarrow
import pyarrow.parquet
import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

import evalcore
from evalcore import EvalcoreError
from evalcore.datasets import build, read_table
from evalcore.datasets.readers import json_outline, parquet
from evalcore.datasets.structured import from_records
from evalcore.records import json_size
from evalcore.records.base import parse_yaml
from evalcore.records.files import Upload
from evalcore.safety.detectors.json_files import parse_json

LIMIT = 1000
ZEROS = "[" + "0," * 500_000 + "0]"


@pytest.fixture
def low_limits(monkeypatch):
    """Limits of a thousand values, which a test reaches quickly."""
    monkeypatch.setattr(json_size, "MAX_VALUES", LIMIT)
    monkeypatch.setattr(json_size, "_WINDOW_CHARS", (40, 2 * LIMIT))
    monkeypatch.setitem(json_size.require_few_values.__kwdefaults__, "limit", LIMIT)
    monkeypatch.setattr(json_outline, "MAX_ROWS", LIMIT)
    monkeypatch.setattr(parquet, "MAX_VALUES", LIMIT)


@pytest.mark.parametrize(
    "text",
    [
        '{"input": "q", "x": VALUE}',
        '[{"input": "q", "x": VALUE}]',
        '{"input": "q"}\n{"input": "q", "x": {"y": VALUE}}',
        '{"data": [{"input": "q", "x": VALUE}]}',
        '{"input": {"0": "q"}, "x": {"0": VALUE}}',
        '{"input": ["q"], "x": [VALUE]}',
        "[VALUE]",
        '{"evalcore_dataset": VALUE}',
    ],
)
def test_a_huge_value_is_refused_without_being_decoded(text, low_limits):
    file = Upload("huge.json", text.replace("VALUE", ZEROS).encode())
    tracemalloc.start()
    try:
        with pytest.raises(EvalcoreError, match=r"huge.json, line \d: .* more than the limit of"):
            read_table(file, encoding="utf-8")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 5 * len(file.data)


@pytest.mark.parametrize("layout", ["list", "wrapped", "columns", "labelled"])
def test_the_limit_is_on_one_record_and_not_on_the_file_or_on_texts(layout, low_limits):
    rows = [{"input": '[1, "{,\\' * (900 if n == 3 else 1), "x": [n, n]} for n in range(900)]
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    document = {
        "list": rows,
        "wrapped": {"version": 2, "data": rows},
        "columns": columns,
        "labelled": {name: dict(enumerate(cells)) for name, cells in columns.items()},
    }[layout]
    table = read_table(Upload("d.json", json.dumps(document, indent=1).encode()))
    assert table.rows == [[row["input"], json.dumps(row["x"])] for row in rows]


def test_a_broken_line_in_a_large_file_is_named_as_that(low_limits):
    lines = ['{"input": "q", "x": 1}'] * 3000
    lines[1] = '{"input": "q", "x": [1'
    with pytest.raises(EvalcoreError, match="line 3: not valid JSON"):
        read_table(Upload("d.jsonl", "\n".join(lines).encode()))


@given(st.text('{}[],:"a1 ', max_size=12))
def test_an_object_is_valid_exactly_where_pythons_reader_says_so(middle):
    text = '{"input": "q", "x": [' + middle + "]}"
    try:
        json.loads(text)
    except ValueError:
        with pytest.raises(EvalcoreError):
            read_table(Upload("d.json", text.encode()))
    else:
        assert read_table(Upload("d.json", text.encode())).rows


@pytest.mark.parametrize(
    ("kind", "cell"),
    [
        (None, lambda size: [[None] * size]),
        (None, lambda size: {"y": [0] * size}),
        (
            pyarrow.map_(pyarrow.int64(), pyarrow.int64()),
            lambda size: [(n, n) for n in range(size)],
        ),
    ],
    ids=["lists", "struct", "map"],
)
def test_a_huge_value_in_parquet_is_refused(kind, cell, low_limits):
    file = io.BytesIO()
    cells = pyarrow.array([cell(900), cell(900), cell(1100)], kind)
    pyarrow.parquet.write_table(pyarrow.table({"input": ["a", "b", "c"], "x": cells}), file)
    with pytest.raises(EvalcoreError, match="row 3: it holds more than the limit"):
        read_table(Upload("d.parquet", file.getvalue()))


def test_a_value_from_python_is_written_out_only_as_far_as_a_cell_goes():
    endless = [[["x" * 1000] * 10_000] * 10_000]
    with pytest.raises(EvalcoreError, match="a cell is longer than the limit"):
        from_records("rows", [(1, {"input": endless})])


def test_a_cell_cannot_list_endless_accepted_answers():
    file = Upload("d.csv", b"input,answers\nq," + b"a|" * 10_001)
    with pytest.raises(EvalcoreError, match="limit of 10,000 accepted answers"):
        build(read_table(file))


@pytest.mark.parametrize("scorer", ["json", "json_match"])
@pytest.mark.parametrize("prose", ["", "Here it is: "])
def test_a_huge_value_in_an_output_is_left_unscored(scorer, prose, low_limits):
    rows = [{"input": "q", "expected": "[0]", "output": prose + ZEROS}]
    assert evalcore.run(rows, scorers=[scorer]).runs[0].summary.unscored == 1


def test_a_huge_value_in_a_scanners_results_is_refused():
    with pytest.raises(EvalcoreError, match="scan.json holds more than the limit of 1,000 values"):
        parse_json(ZEROS.encode("utf-16"), "scan.json", max_values=LIMIT)


def test_aliases_cannot_make_a_short_yaml_file_huge():
    lines = ["k0: &k0 [a]"]
    lines += [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 10)}]" for n in range(1, 10)]
    with pytest.raises(EvalcoreError, match="once its aliases are written out"):
        parse_yaml("\n".join(lines), "The gate")


def test_a_report_or_a_reply_that_is_one_huge_value_is_refused(workspace, server):
    lists = "[" + "[]," * 1_100_000 + "[]]"
    report = Upload("report.json", f'{{"schema_version": 1, "runs": {lists}}}'.encode())
    with pytest.raises(EvalcoreError, match=r"report\.json holds more than the limit"):
        workspace.reports.import_report(report)
    server.answer = lambda seen: web.Response(text=f'{{"choices": {lists}}}')
    rows = [{"input": "1", "expected": "1"}]
    evalcore.run(rows, models=["compatible:m"], scorers=["exact"], base_url=server.url)
    ((_, (result,)),) = workspace.runs.results(workspace.runs.get("1"), [0])
    assert "holds more than the limit" in result.answer.error
