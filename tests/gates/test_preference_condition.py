"""A gate that holds a run against its baseline on preference."""

import json
from types import SimpleNamespace

import pytest
import yaml

import evalcore
from evalcore import EvalcoreError, Workspace
from evalcore.records.votes import Vote
from tests.analysis.test_file_votes import chosen_rows
from tests.gates.test_ci_zip import unzip
from tests.support.qualities import answers, cast, fair_judge, stored_runs
from tests.support.server import error

QUALITIES = {"old": lambda n: 3, "better": lambda n: 5 if n % 5 else 1, "worse": lambda n: n % 4}


@pytest.fixture
def runs(workspace, server):
    server.answer = fair_judge
    return stored_runs(workspace, 30, **QUALITIES)


@pytest.fixture
def judge(server):
    return {"judge": "compatible:j", "base_url": server.url, "price": "1,1"}


def gate_of(output="better", **keys):
    stage = {"name": "poems", "dataset": "dataset", "output": output, "baseline": "1"} | keys
    return {"stages": [{key: value for key, value in stage.items() if value is not None}]}


def run_gate(output="better", **keys):
    return evalcore.gate(gate_of(output, **keys))


def baseline_of(outcome):
    return next(each for each in outcome.stages[0].conditions if each.name == "baseline")


def test_a_judge_is_asked_in_both_orders_and_its_cost_is_the_stages(workspace, runs, server, judge):
    outcome = run_gate(**judge)
    assert outcome.passed
    assert len(server.seen) == 60
    compared = workspace.analysis.compare(runs[0], workspace.runs.get("4"))
    assert baseline_of(outcome).value == pytest.approx(compared.ci[0])
    assert "the win rate against the baseline (old, run 1) is 80.0% over 30 pairs" in (
        baseline_of(outcome).text
    )
    assert "rules out a win rate below 47.5%" in baseline_of(outcome).text
    assert outcome.cost_usd == pytest.approx(60 * 15e-6)
    assert workspace.reports.of_gate(outcome).usage.cost_usd == outcome.cost_usd
    assert not run_gate(**judge, max_cost_usd=0.0005).passed


def test_a_stray_vote_does_not_decide_a_gate_that_names_a_judge(workspace, runs, judge):
    cast(workspace, runs[0], runs[2], stop=1)
    outcome = run_gate("worse", metric="preference", **judge)
    assert not outcome.passed
    assert "By the votes of the judge compatible:j" in outcome.verdict
    assert "is 11.7% over 30 pairs" in outcome.verdict


def test_criteria_a_rubric_and_a_sample_go_to_the_pairwise_judge(workspace, runs, server, judge):
    gate = workspace.gates.plan_text(yaml.safe_dump(gate_of(**judge, judge_sample=20)))
    assert workspace.gates.estimates(gate)["poems"].judge_calls == 40
    outcome = run_gate(**judge, criteria="Prefer rhyme.", judge_sample=20, margin=0.5)
    assert outcome.passed
    assert "over 20 pairs" in baseline_of(outcome).text
    assert len(server.seen) == 40
    assert all("Prefer rhyme." in json.dumps(seen.body) for seen in server.seen)
    assert run_gate(**judge, rubric="default").passed
    assert len(server.seen) == 100


def test_scorers_keep_their_own_bar_beside_preference(runs, server, judge):
    keys = {"scorers": ["regex:quality 5"], "metric": "preference", **judge}
    assert run_gate(min_pass_rate=0.8, **keys).passed
    outcome = run_gate(min_pass_rate=0.9, **keys)
    assert [each.passed for each in outcome.stages[0].conditions] == [False, True]
    assert len(server.seen) == 120


def test_a_failed_call_fails_the_gate_although_an_older_vote_exists(runs, server, judge):
    assert run_gate(**judge).passed
    server.answer = lambda seen: error(400) if "poem 7\n" in seen.prompt else fair_judge(seen)
    outcome = run_gate(**judge)
    assert (outcome.status, outcome.passed) == ("decided", False)
    assert "some votes are missing" in outcome.verdict


def test_a_judge_that_goes_by_the_order_passes_nothing(runs, server, judge):
    server.answer = lambda seen: json.dumps({"reasoning": "It came first.", "winner": "A"})
    outcome = run_gate("worse", margin=0.2, **judge)
    assert not outcome.passed
    assert "changed its mind with the order in 30 of 30 pairs" in outcome.verdict


def test_an_answer_that_errored_fails_before_the_judge_is_paid(runs, server, judge):
    server.answer = lambda seen: error(400) if seen.prompt.endswith(" 3") else "Of quality 9"
    outcome = run_gate(None, model="compatible:m", **judge)
    assert (outcome.status, outcome.passed) == ("decided", False)
    assert "gave no answer to 1 case" in outcome.verdict
    assert not server.calls_to("j")


@pytest.mark.parametrize(("cases", "passes"), [(20, False), (70, True)])
def test_identical_answers_need_no_call_but_enough_cases(workspace, server, judge, cases, passes):
    stored_runs(workspace, cases, old=lambda n: 3)
    for keys in (judge, {"rater": "people"}):
        outcome = run_gate("old", **keys)
        assert outcome.passed == passes
        assert "Every answer is the same as that of the baseline" in baseline_of(outcome).text
    assert not server.seen


def test_the_budget_stops_the_judge_and_resuming_pays_for_nothing_twice(
    workspace, runs, server, judge
):
    gate = gate_of(**judge, judge_max_tokens=20, concurrency=1) | {"budget_tokens": 120}
    outcome = evalcore.gate(gate)
    assert (outcome.status, outcome.passed) == ("stopped", False)
    assert 0 < len(server.seen) <= 24
    job = workspace.gates.job_of(outcome)
    workspace.jobs.execute(workspace.jobs.reopen(job.id, budget_tokens=1000))
    outcome = workspace.gates.outcome_of(job)
    assert (outcome.passed, len(server.seen), outcome.output_tokens) == (True, 60, 300)


def test_cancelling_the_gate_stops_its_judge(workspace, runs, server, judge):
    def cancel_and_answer(seen):
        workspace.jobs.cancel(workspace.jobs.all("gate")[0].id, abandon=False)
        return fair_judge(seen)

    server.answer = cancel_and_answer
    assert run_gate(**judge, concurrency=1).status == "stopped"
    assert len(server.seen) < 4


def test_stored_votes_must_exist_suffice_and_be_on_these_answers(workspace, runs):
    assert "there are no votes on these answers" in run_gate(metric="preference").verdict
    cast(workspace, runs[0], runs[2])
    assert "no votes by “people” on these answers" in run_gate(rater="people").verdict
    cast(workspace, runs[0], runs[1], start=3, stop=29)
    assert "cover only 0 of the 30 pairs" in run_gate(rater="people").verdict
    cast(workspace, runs[0], runs[1], "Bob", stop=3)
    assert "More votes could settle it" in run_gate(rater="bob").verdict
    outcome = run_gate(rater="people")
    assert outcome.passed
    compared = workspace.analysis.compare(runs[0], runs[1], rater="people")
    assert baseline_of(outcome).value == pytest.approx(compared.ci[0])


def test_a_partly_judged_run_fails_unless_the_stage_asks_for_that_sample(workspace, runs):
    cast(workspace, runs[0], runs[1], "gpt", stop=25, by_judge=True)
    assert "cover only 25 of the 30 pairs" in run_gate(rater="gpt").verdict
    assert run_gate(rater="gpt", judge_sample=25).passed


def test_the_margin_is_over_all_pairs_for_people_as_for_a_judge(workspace):
    rows = answers(200, old=lambda n: 3, new=lambda n: 2 + n % 3)
    rows = [row if n < 12 else row | {"new": row["old"]} for n, row in enumerate(rows)]
    evalcore.run(rows, outputs=["old", "new"], scorers=["none"])
    old, new = workspace.runs.get("1"), workspace.runs.get("2")
    cast(workspace, old, new, stop=2)
    assert not run_gate("new", rater="people").passed
    cast(workspace, old, new)
    cast(workspace, old, new, "gpt", by_judge=True)
    by_people, by_judge = (run_gate("new", rater=rater) for rater in ("people", "gpt"))
    assert by_people.passed
    assert baseline_of(by_people).value == pytest.approx(baseline_of(by_judge).value)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rater": "people"}, "rater uses stored votes"),
        ({"min_pass_rate": 0.5}, "preference gives none"),
        ({"rubric": "nope", "metric": "preference"}, "nope"),
        ({"rubric": "default", "criteria": "Rhyme."}, "not by both"),
        ({"criteria": "Rhyme.", "metric": "score"}, "are for the metric “preference”"),
        ({"metric": "preference", "max_drop": 1}, "use margin"),
        ({"cluster_by": "nope"}, "nope"),
        ({"judge": None}, "name a judge"),
        ({"judge": None, "rater": "Anne"}, "no votes by “Anne”"),
        ({"dataset": "longer"}, "an answer to only 30 of the 40 cases"),
    ],
)
def test_a_stage_that_cannot_work_is_refused_before_any_call(runs, server, judge, keys, message):
    evalcore.run(answers(40, x=lambda n: 1), outputs=["x"], scorers=["none"], name="longer")
    with pytest.raises(EvalcoreError, match=message):
        run_gate(None, model="compatible:m", **judge | keys)
    assert not server.seen


def test_a_pinned_run_or_a_report_can_be_the_baseline(workspace, runs, judge, cli, tmp_path):
    workspace.runs.pin("1")
    assert run_gate(baseline="pinned", **judge).passed
    evalcore.report("1", "3").save(tmp_path / "last.json")
    gate = gate_of("worse", baseline="last.json", baseline_model="old", **judge)
    (tmp_path / "gate.yaml").write_text(yaml.safe_dump(gate))
    ended = cli("gate", tmp_path / "gate.yaml", "--out", tmp_path / "gate.xml")
    assert ended.code == 1
    assert "is clearly below the 47.5% that is needed" in (tmp_path / "gate.xml").read_text()


@pytest.mark.parametrize("asks_judge", [True, False])
def test_the_zip_gives_the_same_outcome_in_an_empty_workspace(
    workspace, runs, judge, tmp_path, asks_judge
):
    cast(workspace, runs[0], runs[1], stop=28)
    keys = judge | {"criteria": "Rhyme.", "judge_sample": 28} if asks_judge else {"rater": "Ann"}
    file = unzip(workspace, yaml.safe_dump(gate_of(**keys)), tmp_path / "zip")
    gates = Workspace(tmp_path / "empty").gates
    for _ in range(2):
        there = gates.run(gates.plan(gates.read(file), file.parent))
        assert there.passed
        assert baseline_of(there) == baseline_of(run_gate(**keys))


def test_a_gate_does_not_pass_on_a_lead_that_reviews_refute(workspace):
    rows = answers(60, old=lambda n: 5, new=lambda n: 1)
    evalcore.run(rows, outputs=["old", "new"], scorers=["regex:by new"])
    assert run_gate("new", scorers=["regex:by new"]).passed
    runs = [workspace.runs.get(run_id) for run_id in "12"]
    assert "new is clearly the best" in workspace.analysis.leaderboard(runs).verdict
    cast(workspace, *runs, stop=20)
    outcome = run_gate("new", scorers=["regex:by new"])
    assert not outcome.passed
    assert "People's reviews contradict the automatic grading" in outcome.verdict
    verdict = workspace.analysis.leaderboard(runs).verdict
    assert "No model is clearly the best" in verdict
    assert "People's reviews contradict the lead of new over old" in verdict
    workspace.runs.pin("2")
    evalcore.run(rows, outputs=["old"], scorers=["regex:by new"])
    latest = workspace.analysis.trend("dataset")[-1]
    assert (latest.drop, latest.remarks) == (False, "People's reviews contradict this drop.")


def test_a_files_own_choices_decide_also_from_the_zip(workspace, tmp_path):
    evalcore.run(chosen_rows())
    assert not run_gate("output_a", baseline="2").passed
    file = unzip(workspace, yaml.safe_dump(gate_of("output_b")), tmp_path / "zip")
    gates = Workspace(tmp_path / "empty").gates
    there = gates.run(gates.plan(gates.read(file), file.parent))
    assert there.passed
    assert baseline_of(there) == baseline_of(run_gate("output_b"))


def test_a_function_can_be_the_judge_and_a_passed_gate_fails_no_test_case(workspace, runs):
    outcome = run_gate(judge=lambda prompt: fair_judge(SimpleNamespace(prompt=prompt)))
    assert outcome.passed
    junit = workspace.reports.of_gate(outcome).to_bytes("junit").decode()
    assert "<failure" not in junit
    assert "<error" not in junit


def test_a_report_of_votes_does_not_hold_a_run_against_itself(workspace, runs, tmp_path):
    cast(workspace, runs[0], runs[2])
    path = tmp_path / "votes.json"
    workspace.reports.of_runs([runs[0].id, runs[2].id]).save(path)
    with pytest.raises(EvalcoreError, match="own answers.*baseline_model"):
        run_gate("worse", baseline=str(path), rater="people")
    assert not run_gate("worse", baseline=str(path), rater="people", baseline_model="old").passed


def vote_for(workspace, runs, rater, choice, *, by_judge):
    pairing = workspace.analysis.pairings.of(runs[0], runs[1])
    votes = [
        Vote(rater, choice, p.input_key, p.a_key, p.b_key, "old", "better", p.case_id, by_judge)
        for p in pairing.pairs
    ]
    pairing.store.votes.add(votes)


@pytest.mark.parametrize("choices", ["ab", "ba"])
def test_judges_that_disagree_pass_nothing_until_one_is_named(workspace, runs, choices):
    for choice in choices:
        vote_for(workspace, runs, f"likes {choice}", choice, by_judge=True)
    assert not run_gate(metric="preference").passed
    assert run_gate(rater="likes b").passed


def test_a_judge_does_not_pass_a_run_that_people_clearly_reject(workspace, runs, judge):
    vote_for(workspace, runs, "Ann", "a", by_judge=False)
    outcome = run_gate(**judge)
    assert not outcome.passed
    assert "But people's votes clearly favour the baseline" in outcome.verdict
