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
from tests.safety.items import counts, write_item, write_json, write_results

FINDINGS = st.lists(
    st.builds(Finding, category=st.sampled_from("abc"), severity=st.sampled_from(["high", "low"])),
    max_size=6,
)


@pytest.fixture
def truth(tmp_path):
    folder = tmp_path / "truth"
    write_item(folder, "bad/same", "theft:HIGH", "theft:HIGH", "command_injection:LOW")
    write_item(folder, "worse/same", "theft:HIGH")
    return write_item(write_item(folder, "good/quiet"), "good/noisy")


@pytest.fixture
def results(tmp_path):
    found = {
        "/ci/truth/bad/same": ["theft:HIGH", "theft:LOW", "SQL Injection:LOW", "spam:LOW"],
        "C:\\ci\\worse\\same\\": ["theft:HIGH", "theft:HIGH"],
        "./good/quiet": [],
        "noisy": ["spam:LOW", "spam:LOW"],
    }
    return write_results(tmp_path / "scan.json", found)


def test_the_counts(cli, truth, results):
    ended = cli("detectors", truth, "--findings", results, "--format", "json")
    m = ended.json["metrics"]
    assert (ended.code, counts(m)) == (0, (3, 3, 5, 1, 1))
    assert (m["precision"], m["strict_precision"], m["recall"]) == (0.5, 3 / 8, 0.75)
    assert (m["f1_score"], m["accuracy"]) == (0.6, 0.5)
    assert counts(ended.json["item_metrics"]) == (2, 1, 1, 1, 0)
    assert counts(ended.json["by_category"]["theft"]) == (2, 1, 2, 2, 1)
    assert [i["path"] for i in ended.json["items"] if i["correct"]] == ["good/quiet", "worse/same"]
    assert cli("benchmarks", ended.json["id"], "--format", "json").json == ended.json
    assert "50.0% (37.5%)" in cli("benchmarks").out


def test_on_category_alone(cli, truth, results):
    ended = cli(
        "detectors", truth, "--findings", results, "--match", "category", "--format", "json"
    )
    assert counts(ended.json["metrics"]) == (4, 2, 4, 1, 0)


def test_aliases_are_editable(cli, workspace, truth, results):
    workspace.detectors.save_aliases({})
    assert benchmark_detector(truth, findings=results).metrics.true_positives == 2
    cli(
        "detectors",
        truth,
        "--findings",
        results,
        "--alias",
        "spam=Command injection",
        "--save-aliases",
    )
    assert workspace.detectors.aliases() == {"spam": "command_injection"}
    assert benchmark_detector(truth, findings=results).metrics.true_positives == 3
    with pytest.raises(EvalcoreError, match="circle"):
        workspace.detectors.save_aliases({"a": "b", "b": "a"})
    assert cli("detectors", truth, "--alias", "spam").code == 2


def test_items_left_out_or_failed_are_reported(cli, truth, tmp_path):
    found = [
        {"skill_path": "bad/same", "error": "crashed"},
        {"skill_path": "elsewhere/x", "findings": []},
    ]
    file = write_json(tmp_path / "scan.json", {"results": found})
    ended = cli("detectors", truth, "--findings", file, "--format", "json")
    assert [item["status"] for item in ended.json["items"]] == ["failed", *["left_out"] * 3]
    assert (ended.code, counts(ended.json["metrics"])) == (3, (0, 0, 0, 0, 4))
    assert ended.json["item_metrics"]["accuracy"] == 0
    assert ended.json["metrics"]["precision"] is None and "elsewhere/x" in ended.err


def test_an_item_that_the_scanner_calls_safe_is_not_found(tmp_path):
    truth = write_item(tmp_path / "t", "one", "theft:LOW")
    found = {
        "skill_name": "one",
        "is_safe": True,
        "findings": [{"category": "theft", "severity": "low"}],
    }
    result = benchmark_detector(truth, findings=write_json(tmp_path / "s.json", found))
    assert (result.metrics.true_positives, result.correct_items) == (1, 0)


@given(FINDINGS, FINDINGS, st.sampled_from(["severity", "category"]))
def test_matching_agrees_with_counting_multisets(expected, found, match):
    item = Item("p", "n", not expected, tuple(expected))
    result = grade(item, Examined.of(found), match, Aliases(table={}))
    wanted, got = (
        Counter((f.category, match == "severity" and f.severity) for f in side)
        for side in (expected, found)
    )
    misses, extras = (wanted - got).total(), (got - wanted).total()
    capped = min(extras, misses) if expected else extras
    total = counts(metrics.of_findings([result]))
    assert total == ((wanted & got).total(), capped, extras, not expected and not found, misses)
    parts = [counts(each) for each in metrics.by_category([result]).values()]
    assert all(sum(part[at] for part in parts) == total[at] for at in (0, 1, 2, 4))


def test_two_setups(cli, truth, results, tmp_path):
    quieter = {
        "bad/same": ["theft:HIGH"],
        "worse/same": ["theft:HIGH"],
        "good/quiet": [],
        "good/noisy": [],
    }
    a = benchmark_detector(truth, findings=results)
    b = benchmark_detector(truth, findings=write_results(tmp_path / "b.json", quieter))
    changes = cli("benchmarks", b.id, "--against", a.id, "--format", "json").json
    assert [changes[key] for key in ("noise_removed", "threats_lost", "noise_added")] == [5, 1, 0]
    assert changes["items"][0]["threats_lost"] == ["command_injection (low)"]


def test_accepted_findings_become_ground_truth(cli, truth, results):
    first = benchmark_detector(truth, findings=results)
    ended = cli("benchmarks", first.id, "--item", "good/noisy", "--accept", 1, "--accept", 2)
    updated = json.loads(ended.out)
    assert (updated["expected_safe"], updated["expected_severity"]) == (False, "LOW")
    (truth / "good/noisy/_expected.json").write_text(ended.out)
    assert benchmark_detector(truth, findings=results).item("good/noisy").correct
    assert (
        "already expected" in cli("benchmarks", first.id, "--item", "bad/same", "--accept", 1).err
    )


def test_a_deleted_benchmarks_id_is_not_used_again(workspace, truth):
    workspace.detectors.delete(benchmark_detector(truth).id)
    benchmark_detector(truth)
    assert [summary.id for summary in workspace.detectors.all()] == ["2"]
