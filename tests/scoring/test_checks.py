"""promptfoo's checks on single cases."""

import json

import pytest

import evalcore
from tests.support.tools import document

pytestmark = pytest.mark.filterwarnings("ignore:.*checks")


@pytest.mark.parametrize(
    ("check", "good", "bad"),
    [
        ("Paris", "Paris", "paris"),
        ("note: Paris", "note: Paris", "Paris"),
        ("contains: Paris", "In Paris", "in paris"),
        ("icontains:Paris", "in paris", "Lyon"),
        ("not-contains:sorry", "fine", "sorry"),
        ("contains-any: a1, b2", "b2", "c3"),
        ("contains-all: a1, b2", "b2 a1", "b2"),
        ('contains-all:"x,y",z', "x,y z", "x y z"),
        ("starts-with:Dear", "Dear Ann", "My Dear"),
        (r"regex:\d+", "no. 5", "five"),
        ("is-json", "[1]", "[1"),
    ],
)
def test_a_check_on_a_pass_and_a_fail(check, good, bad):
    report = evalcore.run([{"input": "q", "__expected": check, "output_a": good, "output_b": bad}])
    assert [(run.summary.passed, run.summary.failed) for run in report.runs] == [(1, 0), (0, 1)]


def test_code_is_named_and_never_run(tmp_path):
    code = f"python: open({str(tmp_path / 'ran')!r}, 'w')"
    with pytest.warns(UserWarning, match="“python” checks are not run"):
        report = evalcore.run(
            [{"input": "q", "__expected1": "contains:a", "__expected2": code, "output": "a"}]
        )
    (result,) = document(report)["runs"][0]["results"]
    assert result["status"] == "unscored"
    assert "python check is not run" in result["scores"]["checks"]["reason"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.reference
def test_promptfoo_examples(reference, workspace, server):
    folder = reference / "promptfoo"
    simple = workspace.datasets.add(folder / "simple-test__tests.csv")
    assert workspace.datasets.warnings(simple) == [
        "“fn” checks are not run, which leaves 2 cases unscored."
    ]
    summary = evalcore.run(simple, models=[lambda prompt: "{}"]).runs[0].summary
    assert (summary.passed, summary.unscored) == (1, 2)

    server.answer = lambda seen: json.dumps({"scores": {"check": {"score": 9}}})
    judged = {"judge": "compatible:j", "base_url": server.url}
    results = document(
        evalcore.run(
            folder / "csv-metadata__tests.csv", models=[lambda prompt: "an algorithm"], **judged
        )
    )["runs"][0]["results"]
    assert [r["status"] for r in results] == ["passed", "failed", "failed"]
    assert results[0]["metadata"] == {
        "category": "technology",
        "tags": "ai,data science,algorithms",
    }
    graded = (
        evalcore.run(folder / "self-grading__tests.csv", models=[lambda prompt: "Yes"], **judged)
        .runs[0]
        .summary
    )
    assert graded.passed == graded.cases > 5
