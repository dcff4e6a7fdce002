"""promptfoo's checks on single cases."""

import asyncio
import json

import pytest

import evalcore
from evalcore.records.datasets import Case
from evalcore.records.results import Answer, Score
from evalcore.scorers.checks.scorer import (
    ChecksScorer,
    checks_not_run,
    judged_checks,
    rescore_checks,
)
from evalcore.scorers.judges.rubric import rubric_template
from evalcore.scorers.protocol import Pending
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
        ("is-json", "[1]", "```json\n[1]\n```"),
        ("Paris", "Paris", "Paris\n"),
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


@pytest.mark.parametrize(
    ("checks", "columns", "status"),
    [
        (["a", "b"], {"__threshold": "0.5"}, "passed"),
        (["a", "b"], {"__threshold": "50%"}, "failed"),
        (["a", "b", "b"], {"__threshold": "0.5"}, "failed"),
        (["b"], {"__threshold": "0"}, "passed"),
        (["a"], {"__threshold": "2"}, "failed"),
        (["a"], {"__config:__expected:threshold": "0.5"}, "passed"),
        (["a"], {"__config:__expected:threshold": ""}, "unscored"),
        (["a"], {"__config:__expected:weight": "1"}, "unscored"),
        (["a"], {"__providerOutput": "b"}, "unscored"),
        (["a"], {"__expected_more": "b"}, "unscored"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*(promptfoo|Checks)")
def test_promptfoos_other_columns(checks, columns, status):
    cells = {f"__expected{number}": cell for number, cell in enumerate(checks, start=1)}
    report = evalcore.run([{"input": "q", "output": "a", **cells, **columns}])
    assert document(report)["runs"][0]["results"][0]["status"] == status


@pytest.mark.parametrize(("column", "passed"), [("__expected2", True), ("__expected", False)])
def test_a_config_column_sets_the_limit_of_one_check(column, passed):
    metadata = {f"__config:{column}:threshold": "200"}
    case = Case("1", "q", metadata=metadata, checks=("a", "latency(50)"))
    assert rescore_checks(case, Answer("a", latency_ms=100), None).passed is passed


def test_a_judge_is_asked_once_and_only_when_the_case_can_be_scored():
    asked = []

    async def judge(rubric):
        asked.append(rubric.criteria[0].description)
        return Score(0.9, True, "Good.")

    def score(*checks, **metadata):
        case = Case("1", "q", metadata=metadata, checks=checks)
        score = ChecksScorer(has_judge=True).score(case, Answer("a"))
        return asyncio.run(score.finish(judge)) if isinstance(score, Pending) else score

    assert score("grade:Kind", "latency(5)").score is None
    assert score("grade:Kind", __threshold="0.5").score is None
    assert asked == []
    both = score("grade:Kind", "grade:Kind", "not-llm-rubric: Rude", "a")
    assert asked == ["Kind", "Rude"]
    assert (both.score, both.reason) == (0.75, "Fails “not-llm-rubric: Rude”. Good. Good.")


def test_only_double_braces_name_a_column_in_a_rubric():
    (rubric,) = judged_checks(Case("1", "q", checks=("grade:{{ city }} is not {city}",)))
    assert rubric_template(rubric, ["city"]).fill(str.upper) == "- check: CITY is not {city}"


def test_cases_are_counted_once_for_each_obstacle():
    cases = [Case("1", "q", checks=("fn:a", "fn:b", "grade:c")), Case("2", "q", checks=("{{a}}",))]
    assert checks_not_run(cases, has_judge=False) == [
        "“fn” checks are not run, which leaves 1 case unscored.",
        "“grade” checks need a judge, which leaves 1 case unscored.",
        "“equals” checks are not run when the value holds a template, which leaves 1 case unscored.",
    ]


@pytest.mark.parametrize(
    ("stored", "share", "reason"),
    [
        ("Passes 3 checks. Fine.", 2 / 3, "Fails “a”. Fine."),
        ("Fails “grade:Kind”. Cold.", 1 / 3, "Fails “a”, “grade:Kind”. Cold."),
        ("Fails “a”. Meets “grade:Kind”.", 2 / 3, "Fails “a”. Meets “grade:Kind”."),
        (
            "Fails “grade:Kind”, “not-llm-rubric:Rude”. Bad.",
            0,
            "Fails “a”, “grade:Kind”, “not-llm-rubric:Rude”. Bad.",
        ),
    ],
)
def test_rescoring_keeps_the_judges_verdicts(stored, share, reason):
    case = Case("1", "q", checks=("a", "grade:Kind", "not-llm-rubric:Rude"))
    kept = {"judge_prompt": "prompt", "judge_reply": "reply", "flags": ("addresses the judge",)}
    earlier = Score(0.5, False, stored, **kept)
    assert rescore_checks(case, Answer("b"), earlier) == Score(
        share, False, reason, **kept, source="judge"
    )


@pytest.mark.parametrize("earlier", [None, Score.unscored("No reply."), Score(0, False, "Other.")])
def test_rescoring_needs_a_stored_verdict_only_for_judged_checks(earlier):
    assert (
        rescore_checks(Case("1", "q", checks=("grade:Kind",)), Answer("a"), earlier).score is None
    )
    assert rescore_checks(Case("1", "q", checks=("a",)), Answer("a"), earlier).passed is True
    assert rescore_checks(Case("1", "q"), Answer("a"), earlier) is None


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
