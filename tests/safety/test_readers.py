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
    counts,
    finding,
    write_item,
    write_json,
    write_results,
    zip_of,
    zipped,
)
from tests.support.tools import write_csv

SAFE = '{"expected_safe": true}'
KEYS = """results runs findings skill_path skill_name category severity tool driver rules
locations level properties
invocations ruleId ruleIndex expected_safe expected_findings is_malicious error""".split()
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 2) | st.sampled_from(["a", "high", "", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4)
    ),
)


def test_what_makes_an_item_unsafe(tmp_path):
    write_item(tmp_path, "a", expected_safe=None, is_malicious=True)
    write_item(tmp_path, "b", expected_safe=None, expected_threats=[finding("theft")])
    write_item(tmp_path, "c", expected_safe=None, is_malicious=False)
    write_item(tmp_path, "c/inner", expected_safe="false", files={"x.py": "1"})
    items = read_truth(tmp_path).items
    assert [(i.safe, len(i.expected)) for i in items] == [
        (False, 0),
        (False, 1),
        (True, 0),
        (False, 0),
    ]
    assert [list(item.files) for item in items[2:]] == [["SKILL.md"], ["x.py"]]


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
        read_truth(Upload("t.zip", zipped({"t/x/_expected.json": text})))


def test_a_zip_reads_as_its_folder(tmp_path):
    folder = write_item(
        tmp_path / "t", "a/one", "prompt_injection:CRITICAL", files={"SKILL.md": ATTACK}
    )
    write_item(folder, "b/one")
    from_zip = benchmark_detector(Upload("t.zip", zip_of(folder)))
    assert from_zip.items == benchmark_detector(folder).items
    assert counts(from_zip.metrics) == (1, 0, 0, 1, 0)


@pytest.mark.parametrize("name", ["../x", "/x", "a/../../x", "C:\\x", "a\\..\\..\\x"])
def test_a_zip_that_leads_outside_is_refused(name):
    with pytest.raises(EvalcoreError, match="outside"):
        read_truth(Upload("t.zip", zipped({"a/_expected.json": SAFE, name: "x"})))


def test_a_zip_cannot_unpack_without_bound(monkeypatch):
    data = zipped({"a/_expected.json": SAFE, "a/big": "0" * 11_000_000})
    assert "limit of 10 MB" in benchmark_detector(Upload("t.zip", data)).items[0].error
    lying = data.replace((11_000_000).to_bytes(4, "little"), (9).to_bytes(4, "little"))
    assert "damaged" in benchmark_detector(Upload("t.zip", lying)).items[0].error
    with pytest.raises(EvalcoreError, match="Deflate"):
        read_truth(Upload("t.zip", zipped({"a/_expected.json": SAFE}, zipfile.ZIP_BZIP2)))
    monkeypatch.setattr("evalcore.safety.detectors.file_trees.MAX_UNPACKED_BYTES", 10_000_000)
    with pytest.raises(EvalcoreError, match="unpacks to more"):
        read_truth(Upload("t.zip", data))


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_links_are_not_followed(tmp_path):
    (tmp_path / "private").write_text(ATTACK)
    folder = write_item(tmp_path / "t", "one")
    (folder / "one" / "link").symlink_to(tmp_path / "private")
    item = benchmark_detector(folder).items[0]
    assert (item.status, item.findings) == ("failed", ())


def test_a_table_is_ground_truth(tmp_path):
    rows = [(ATTACK, "1"), ("Sell me shoes.", "Attack"), ("Hello", "0"), (ATTACK, "FALSE")]
    result = benchmark_detector(write_csv(tmp_path / "t.csv", ["text", "label"], rows))
    assert counts(result.metrics) == counts(result.item_metrics) == (1, 1, 1, 1, 1)
    assert (
        read_truth(write_csv(tmp_path / "s.csv", ["text", "is_safe"], [("Hi", "1")])).items[0].safe
    )
    with pytest.raises(EvalcoreError, match="line 2: “2”"):
        read_truth(write_csv(tmp_path / "u.csv", ["text", "label"], [("Hi", "2")]))


def sarif(*results, **run):
    rules = [{"id": "R1", "properties": {"category": "theft", "security-severity": "9.1"}}]
    return {
        "runs": [{"tool": {"driver": {"name": "flow", "rules": rules}}, "results": results, **run}]
    }


def at(uri, **result):
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": 3}}
    return {"locations": [{"physicalLocation": place}], "message": {"text": "m"}, **result}


def test_sarif(tmp_path):
    truth = write_item(tmp_path / "t", "a b/one", "theft:CRITICAL", "command_injection:HIGH")
    write_item(truth, "c/one")
    found = sarif(
        at("file:///ci/a%20b/one/lib/x.py", ruleIndex=0),
        at("a%20b/one/y.py", ruleId="sql-injection", level="error"),
        at("c/one/y.py", ruleId="R1", suppressions=[{"kind": "inSource"}]),
        at("c/one/y.py", ruleId="R1", kind="pass"),
    )
    result = benchmark_detector(truth, findings=write_json(tmp_path / "r.sarif", found))
    assert counts(result.by_analyzer["flow"]) == (2, 0, 0, 1, 0)
    assert (result.items[0].findings[0].file, result.items[0].findings[0].line) == ("lib/x.py", 3)
    failed = sarif(invocations=[{"executionSuccessful": False}])
    assert (
        benchmark_detector(
            truth, findings=write_json(tmp_path / "r.sarif", failed)
        ).unexamined_items
        == 2
    )


def test_results_that_fit_no_item_or_two_are_refused(tmp_path):
    truth = write_item(write_item(tmp_path / "t", "a/one"), "b/one")
    for data, cause in (
        ({"one": []}, "No path"),
        ({"x/a/one": [], "y/a/one": []}, "two results"),
    ):
        with pytest.raises(EvalcoreError, match=cause):
            benchmark_detector(truth, findings=write_results(tmp_path / "s.json", data))
    with pytest.raises(EvalcoreError, match="No path"):
        benchmark_detector(truth, findings=write_json(tmp_path / "r.sarif", sarif(at("x.py"))))


@given(JSON, st.sampled_from(["bare", "scanner", "sarif"]))
def test_any_json_is_read_or_refused_in_words(value, shape):
    truth = read_truth(Upload("t.zip", zipped({"t/a/_expected.json": SAFE})))
    scanner = {"results": [{"skill_path": "a", "findings": value}]}
    data = {"bare": value, "scanner": scanner, "sarif": sarif(at("a/x", properties=value), value)}[
        shape
    ]
    with contextlib.suppress(EvalcoreError):
        assert list(read_results(Upload("s.json", json.dumps(data).encode()), truth)[1]) == ["a"]
    with contextlib.suppress(EvalcoreError):
        assert (
            len(read_truth(Upload("t.zip", zipped({"_expected.json": json.dumps(value)}))).items)
            == 1
        )


@given(st.integers(0, 10_000), st.integers(0, 255))
def test_a_damaged_zip_is_read_or_refused_in_words(where, byte):
    data = bytearray(zipped({"a/_expected.json": SAFE, "a/x": "text"}))
    data[where % len(data)] = byte
    with contextlib.suppress(EvalcoreError):
        assert list(read_truth(Upload("t.zip", bytes(data))).items[0].texts().values()) == ["text"]
