"""Having a judge decide the cases that a rule cannot tell."""

import json
import shlex

import pytest

import evalcore
from evalcore import EvalcoreError
from tests.support.server import error
from tests.support.tools import statuses, write_csv

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ROWS = [
    ("What is 6 × 7?", "42", "42", "41"),
    ("Can I return it?", "Yes, you can within 30 days.", "Sure, for a month.", "No, you cannot."),
]


@pytest.fixture
def file(tmp_path, server):
    server.answer = lambda seen: json.dumps(
        {"scores": {"correctness": {"score": 9 if "Sure" in seen.fenced("answer") else 1}}}
    )
    return write_csv(tmp_path / "mixed.csv", ["input", "expected", "output_a", "output_b"], ROWS)


def test_the_offered_command_judges_those_cases_alone(cli, file, server):
    ended = cli("run", file)
    assert ended.code == 3 and "resume" not in ended.err
    command = ended.err.splitlines()[-1].replace("PROVIDER:NAME", "compatible:j")
    arguments = [*shlex.split(command)[1:], "--base-url", server.url, "--format", "json"]
    assert cli(*arguments, "--dry-run").json["estimate"]["judge_calls"] == 2
    ended = cli(*arguments)
    assert (ended.code, len(server.seen)) == (0, 2)
    results = [run["results"] for run in ended.json["runs"]]
    assert [[r["score"] for r in run] for run in results] == [[1, 1], [0, 0]]
    assert "the judge decided" in results[0][1]["scores"]["answer"]["reason"]
    assert server.seen[0].fenced("expected") == ROWS[1][1]


def test_a_judged_run_compares_with_a_plain_one_and_not_with_another_judges(file, server):
    def run(judge):
        options = {"judge": judge, "base_url": server.url, "judge_unscored": True}
        return evalcore.run(file, **options).runs[0]

    assert evalcore.compare(run("compatible:j"), evalcore.run(file).runs[1]).paired_cases == 1
    with pytest.raises(EvalcoreError, match="different judges"):
        evalcore.compare(run("compatible:j"), run("compatible:k"))


def test_a_judge_that_failed_is_asked_again_on_resume(file, server, workspace):
    working, server.answer = server.answer, lambda seen: error(400)
    report = evalcore.run(file, judge="compatible:j", base_url=server.url, judge_unscored=True)
    assert [(run.can_resume, run.undecided) for run in workspace.runs.all()] == [(True, 0)] * 2
    server.answer = working
    assert statuses(evalcore.resume(*report.runs)) == [["passed"] * 2, ["failed"] * 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs a judge"),
        ({"judge": str, "scorers": ["exact"]}, "leave cases for a judge"),
        ({"judge": str, "judge_sample": 1}, "not both"),
    ],
)
def test_what_cannot_work_is_refused(file, options, message):
    with pytest.raises(EvalcoreError, match=message):
        evalcore.run(file, judge_unscored=True, **options)
