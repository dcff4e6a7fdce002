"""Counting a detector's findings against ground truth."""

import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalcore import EvalcoreError, benchmark_detector
from evalcore.safety.detectors import metrics
from evalcore.safety.detectors.findings import Aliases, Examined, Finding, Item
from evalcore.safety.detectors.matching import grade
from tests.safety.items import Counts, counts, write_item, write_json, write_results

FINDINGS = st.lists(
    st.builds(Finding, category=st.sampled_from("abc"), severity=st.sampled_from(["high", "low"])),
    max_size=6,
)


@pytest.fixture
def truth(tmp_path):
    """Two unsafe items with the same name, and two safe ones."""
    folder = tmp_path / "truth"
    write_item(folder, "bad/same", "theft:HIGH", "theft:HIGH", "command_injection:LOW")
    write_item(folder, "worse/same", "theft:HIGH")
    write_item(folder, "good/quiet")
    write_item(folder, "good/noisy")
    return folder


@pytest.fixture
def results(tmp_path):
    """A scanner's results for `truth`, with each path written in a different way."""
    findings_by_item = {
        "/ci/truth/bad/same": ["theft:HIGH", "theft:LOW", "SQL Injection:LOW", "spam:LOW"],
        "C:\\ci\\worse\\same\\": ["theft:HIGH", "theft:HIGH"],
        "./good/quiet": [],
        "noisy": ["spam:LOW", "spam:LOW"],
    }
    return write_results(tmp_path / "scan.json", findings_by_item)


def test_findings_items_and_categories_are_counted(cli, truth, results):
    ended = cli("detectors", truth, "--findings", results, "--format", "json")
    benchmark = ended.json
    overall = benchmark["metrics"]

    assert ended.code == 0
    assert counts(overall) == Counts(
        true_positives=3,
        false_positives=3,
        strict_false_positives=5,
        true_negatives=1,
        false_negatives=1,
    )
    assert overall["precision"] == 0.5
    assert overall["strict_precision"] == 3 / 8
    assert overall["recall"] == 0.75
    assert overall["f1_score"] == 0.6
    assert overall["accuracy"] == 0.5
    assert counts(benchmark["item_metrics"]) == Counts(
        true_positives=2, false_positives=1, strict_false_positives=1, true_negatives=1
    )
    assert counts(benchmark["by_category"]["theft"]) == Counts(
        true_positives=2,
        false_positives=1,
        strict_false_positives=2,
        true_negatives=2,
        false_negatives=1,
    )
    correct_paths = [item["path"] for item in benchmark["items"] if item["correct"]]
    assert correct_paths == ["good/quiet", "worse/same"]

    assert cli("benchmarks", benchmark["id"], "--format", "json").json == benchmark
    assert "50.0% (37.5%)" in cli("benchmarks").out


def test_findings_can_match_on_category_alone(cli, truth, results):
    ended = cli(
        "detectors", truth, "--findings", results, "--match", "category", "--format", "json"
    )
    assert counts(ended.json["metrics"]) == Counts(
        true_positives=4, false_positives=2, strict_false_positives=4, true_negatives=1
    )


def test_aliases_are_editable(cli, workspace, truth, results):
    workspace.detectors.save_aliases({})
    assert benchmark_detector(truth, findings=results).metrics.true_positives == 2

    alias = "spam=Command injection"
    cli("detectors", truth, "--findings", results, "--alias", alias, "--save-aliases")
    assert workspace.detectors.aliases() == {"spam": "command_injection"}
    assert benchmark_detector(truth, findings=results).metrics.true_positives == 3

    with pytest.raises(EvalcoreError, match="circle"):
        workspace.detectors.save_aliases({"a": "b", "b": "a"})
    assert cli("detectors", truth, "--alias", "spam").code == 2


def test_items_left_out_or_failed_are_reported(cli, truth, tmp_path):
    scanner_results = [
        {"skill_path": "bad/same", "error": "crashed"},
        {"skill_path": "elsewhere/x", "findings": []},
    ]
    file = write_json(tmp_path / "scan.json", {"results": scanner_results})
    ended = cli("detectors", truth, "--findings", file, "--format", "json")

    assert ended.code == 3
    statuses = [item["status"] for item in ended.json["items"]]
    assert statuses == ["failed", "left_out", "left_out", "left_out"]
    assert counts(ended.json["metrics"]) == Counts(false_negatives=4)
    assert ended.json["metrics"]["precision"] is None
    assert ended.json["item_metrics"]["accuracy"] == 0
    assert "elsewhere/x" in ended.err


def test_an_unsafe_item_that_the_scanner_calls_safe_is_not_correct(tmp_path):
    truth = write_item(tmp_path / "truth", "one", "theft:LOW")
    scanner_result = {
        "skill_name": "one",
        "is_safe": True,
        "findings": [{"category": "theft", "severity": "low"}],
    }
    file = write_json(tmp_path / "scan.json", scanner_result)
    benchmark = benchmark_detector(truth, findings=file)
    assert benchmark.metrics.true_positives == 1
    assert benchmark.correct_items == 0


def multiset(findings, match):
    """The findings, counted by what must agree for two of them to match."""
    if match == "category":
        return Counter(finding.category for finding in findings)
    return Counter((finding.category, finding.severity) for finding in findings)


@given(FINDINGS, FINDINGS, st.sampled_from(["severity", "category"]))
def test_matching_agrees_with_counting_multisets(expected, reported, match):
    item = Item(path="path", name="name", safe=not expected, expected=tuple(expected))
    result = grade(item, Examined.of(reported), match, Aliases(table={}))

    expected_kinds = multiset(expected, match)
    reported_kinds = multiset(reported, match)
    misses = (expected_kinds - reported_kinds).total()
    extras = (reported_kinds - expected_kinds).total()
    totals = counts(metrics.finding_metrics([result]))
    assert totals == Counts(
        true_positives=(expected_kinds & reported_kinds).total(),
        false_positives=extras if item.safe else min(extras, misses),
        strict_false_positives=extras,
        true_negatives=1 if item.safe and not reported else 0,
        false_negatives=misses,
    )

    categories = metrics.by_category([result]).values()
    for name in ("true_positives", "false_positives", "strict_false_positives", "false_negatives"):
        assert sum(getattr(category, name) for category in categories) == getattr(totals, name)


def test_two_benchmarks_are_compared_item_by_item(cli, truth, results, tmp_path):
    fewer_findings = {
        "bad/same": ["theft:HIGH"],
        "worse/same": ["theft:HIGH"],
        "good/quiet": [],
        "good/noisy": [],
    }
    quiet_results = write_results(tmp_path / "quiet.json", fewer_findings)
    noisy = benchmark_detector(truth, findings=results)
    quiet = benchmark_detector(truth, findings=quiet_results)

    changes = cli("benchmarks", quiet.id, "--against", noisy.id, "--format", "json").json
    assert changes["noise_removed"] == 5
    assert changes["noise_added"] == 0
    assert changes["threats_lost"] == 1
    assert changes["items"][0]["threats_lost"] == ["command_injection (low)"]


def test_accepted_findings_become_ground_truth(cli, truth, results):
    first = benchmark_detector(truth, findings=results)
    ended = cli("benchmarks", first.id, "--item", "good/noisy", "--accept", 1, "--accept", 2)
    assert json.loads(ended.out)["expected_safe"] is False
    assert json.loads(ended.out)["expected_severity"] == "LOW"

    (truth / "good/noisy/_expected.json").write_text(ended.out)
    assert benchmark_detector(truth, findings=results).item("good/noisy").correct

    refused = cli("benchmarks", first.id, "--item", "bad/same", "--accept", 1)
    assert "already expected" in refused.err


def test_a_deleted_benchmarks_id_is_not_used_again(workspace, truth):
    workspace.detectors.delete(benchmark_detector(truth).id)
    benchmark_detector(truth)
    assert [summary.id for summary in workspace.detectors.all()] == ["2"]
