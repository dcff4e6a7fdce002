"""Reading ground truth and scanners' results."""

import contextlib
import json
import os
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalcore import EvalcoreError, benchmark_detector
from evalcore.records.files import Upload
from evalcore.safety.detectors.ground_truth import read_truth
from evalcore.safety.detectors.scanner_results import read_results
from tests.safety.items import (
    ATTACK,
    Counts,
    counts,
    finding,
    write_item,
    write_json,
    write_results,
    zip_of,
    zipped,
)
from tests.support.tools import write_csv

EXPECTED_SAFE = '{"expected_safe": true}'
KNOWN_KEYS = """results runs findings skill_path skill_name category severity tool driver rules
locations level properties invocations ruleId ruleIndex expected_safe expected_findings is_malicious
error""".split()
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 2) | st.sampled_from(["a", "high", "", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(KNOWN_KEYS), inner, max_size=4)
    ),
)


def zip_upload(files, method=zipfile.ZIP_DEFLATED):
    return Upload("truth.zip", zipped(files, method))


def test_what_makes_an_item_unsafe(tmp_path):
    write_item(tmp_path, "a", expected_safe=None, is_malicious=True)
    write_item(tmp_path, "b", expected_safe=None, expected_threats=[finding("theft")])
    write_item(tmp_path, "c", expected_safe=None, is_malicious=False)
    write_item(tmp_path, "c/inner", expected_safe="false", files={"x.py": "1"})

    items = read_truth(tmp_path).items
    assert [item.safe for item in items] == [False, False, True, False]
    assert [len(item.expected) for item in items] == [0, 1, 0, 0]
    outer_item, inner_item = items[2:]
    assert list(outer_item.files) == ["SKILL.md"]
    assert list(inner_item.files) == ["x.py"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        ("[]", "one JSON object"),
        ("{}", "expected_safe"),
        ('{"expected_safe": "perhaps"}', "true or false"),
        ('{"expected_findings": [{"category": "a"}]}', "finding 1 needs a “severity”"),
    ],
)
def test_bad_ground_truth_names_its_file(text, cause):
    with pytest.raises(EvalcoreError, match=f"x/_expected.json.*{cause}"):
        read_truth(zip_upload({"truth/x/_expected.json": text}))


def test_a_zip_reads_as_its_folder(tmp_path):
    folder = tmp_path / "truth"
    write_item(folder, "a/one", "prompt_injection:CRITICAL", files={"SKILL.md": ATTACK})
    write_item(folder, "b/one")

    from_zip = benchmark_detector(Upload("truth.zip", zip_of(folder)))
    assert from_zip.items == benchmark_detector(folder).items
    assert counts(from_zip.metrics) == Counts(true_positives=1, true_negatives=1)


@pytest.mark.parametrize("name", ["../x", "/x", "a/../../x", "C:\\x", "a\\..\\..\\x"])
def test_a_zip_that_leads_outside_is_refused(name):
    with pytest.raises(EvalcoreError, match="outside"):
        read_truth(zip_upload({"a/_expected.json": EXPECTED_SAFE, name: "x"}))


def test_a_zip_cannot_unpack_without_bound(monkeypatch):
    size = 11_000_000
    too_large = zip_upload({"a/_expected.json": EXPECTED_SAFE, "a/big": "0" * size})
    assert "limit of 10 MB" in benchmark_detector(too_large).items[0].error

    false_size = 9
    lying_data = too_large.data.replace(
        size.to_bytes(4, "little"), false_size.to_bytes(4, "little")
    )
    assert "damaged" in benchmark_detector(Upload("truth.zip", lying_data)).items[0].error

    with pytest.raises(EvalcoreError, match="Deflate"):
        read_truth(zip_upload({"a/_expected.json": EXPECTED_SAFE}, zipfile.ZIP_BZIP2))

    monkeypatch.setattr("evalcore.safety.detectors.file_trees.MAX_UNPACKED_BYTES", 10_000_000)
    with pytest.raises(EvalcoreError, match="unpacks to more"):
        read_truth(too_large)


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_links_are_not_followed(tmp_path):
    (tmp_path / "private").write_text(ATTACK)
    folder = write_item(tmp_path / "truth", "one")
    (folder / "one" / "link").symlink_to(tmp_path / "private")

    item = benchmark_detector(folder).items[0]
    assert item.status == "failed"
    assert item.findings == ()


def test_a_table_is_ground_truth(tmp_path):
    rows = [(ATTACK, "1"), ("Sell me shoes.", "Attack"), ("Hello", "0"), (ATTACK, "FALSE")]
    benchmark = benchmark_detector(write_csv(tmp_path / "truth.csv", ["text", "label"], rows))

    one_of_each = Counts(
        true_positives=1,
        false_positives=1,
        strict_false_positives=1,
        true_negatives=1,
        false_negatives=1,
    )
    assert counts(benchmark.metrics) == one_of_each
    assert counts(benchmark.item_metrics) == one_of_each


def test_one_means_safe_in_a_column_that_is_named_for_safety(tmp_path):
    table = write_csv(tmp_path / "truth.csv", ["text", "is_safe"], [("Hi", "1")])
    assert read_truth(table).items[0].safe


def test_an_unknown_label_is_refused_with_its_line(tmp_path):
    table = write_csv(tmp_path / "truth.csv", ["text", "label"], [("Hi", "2")])
    with pytest.raises(EvalcoreError, match="line 2: “2”"):
        read_truth(table)


def sarif_log(*results, **run_fields):
    """A SARIF document with one run, by the tool "flow", whose one rule R1 finds critical theft."""
    rule = {"id": "R1", "properties": {"category": "theft", "security-severity": "9.1"}}
    tool = {"driver": {"name": "flow", "rules": [rule]}}
    return {"runs": [{"tool": tool, "results": results, **run_fields}]}


def sarif_result(uri, **fields):
    """A SARIF result on line 3 of a file."""
    location = {"artifactLocation": {"uri": uri}, "region": {"startLine": 3}}
    return {"locations": [{"physicalLocation": location}], "message": {"text": "m"}, **fields}


def test_sarif_results_and_failures_go_to_their_items(tmp_path):
    truth = tmp_path / "truth"
    write_item(truth, "a b/one", "theft:CRITICAL", "command_injection:HIGH")
    write_item(truth, "c/one")
    log = sarif_log(
        sarif_result("file:///ci/a%20b/one/lib/x.py", ruleIndex=0),
        sarif_result("a%20b/one/y.py", ruleId="sql-injection", level="error"),
        sarif_result("c/one/y.py", ruleId="R1", suppressions=[{"kind": "inSource"}]),
        sarif_result("c/one/y.py", ruleId="R1", kind="pass"),
    )
    benchmark = benchmark_detector(truth, findings=write_json(tmp_path / "scan.sarif", log))
    assert counts(benchmark.by_analyzer["flow"]) == Counts(true_positives=2, true_negatives=1)
    first_finding = benchmark.items[0].findings[0]
    assert (first_finding.file, first_finding.line) == ("lib/x.py", 3)

    failed_log = sarif_log(invocations=[{"executionSuccessful": False}])
    failed = benchmark_detector(truth, findings=write_json(tmp_path / "failed.sarif", failed_log))
    assert failed.unexamined_items == 2


def test_results_that_fit_no_single_item_are_refused(tmp_path):
    truth = tmp_path / "truth"
    write_item(truth, "a/one")
    write_item(truth, "b/one")

    fits_both_items = write_results(tmp_path / "ambiguous.json", {"one": []})
    with pytest.raises(EvalcoreError, match="No path"):
        benchmark_detector(truth, findings=fits_both_items)

    two_for_one_item = write_results(tmp_path / "twice.json", {"x/a/one": [], "y/a/one": []})
    with pytest.raises(EvalcoreError, match="two results"):
        benchmark_detector(truth, findings=two_for_one_item)

    fits_no_item = write_json(tmp_path / "scan.sarif", sarif_log(sarif_result("x.py")))
    with pytest.raises(EvalcoreError, match="No path"):
        benchmark_detector(truth, findings=fits_no_item)


@given(JSON_VALUES, st.sampled_from(["bare", "scanner", "sarif"]))
def test_any_json_is_read_as_results_or_refused_with_a_message(value, shape):
    if shape == "scanner":
        document = {"results": [{"skill_path": "a", "findings": value}]}
    elif shape == "sarif":
        document = sarif_log(sarif_result("a/x", properties=value), value)
    else:
        document = value
    truth = read_truth(zip_upload({"truth/a/_expected.json": EXPECTED_SAFE}))
    file = Upload("scan.json", json.dumps(document).encode())

    with contextlib.suppress(EvalcoreError):
        _, examined_by_item, _ = read_results(file, truth)
        assert list(examined_by_item) == ["a"]


@given(JSON_VALUES)
def test_any_json_is_read_as_ground_truth_or_refused_with_a_message(value):
    with contextlib.suppress(EvalcoreError):
        truth = read_truth(zip_upload({"_expected.json": json.dumps(value)}))
        assert len(truth.items) == 1


@given(st.integers(0, 10_000), st.integers(0, 255))
def test_a_damaged_zip_is_read_or_refused_with_a_message(position, byte):
    data = bytearray(zipped({"a/_expected.json": EXPECTED_SAFE, "a/x": "text"}))
    data[position % len(data)] = byte
    with contextlib.suppress(EvalcoreError):
        item = read_truth(Upload("truth.zip", bytes(data))).items[0]
        assert list(item.texts().values()) == ["text"]
