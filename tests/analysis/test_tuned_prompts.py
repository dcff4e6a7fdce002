"""The cases that a prompt was tuned on are recorded, left out of a second figure, and win nothing."""

import io
import json
import zipfile

import pytest

import evalcore
from benchmarks.tuned_prompts import SCENARIOS, winners
from evalcore import Workspace
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload
from evalcore.records.options import ProviderOptions
from evalcore.reports.sentences.runs import run_verdict
from evalcore.reports.sentences.trends import trend_verdict
from tests.support.pairwise import judge_pairs, prefers
from tests.support.tuned_prompts import EVEN, ODD, ROWS, Lab
from tests.support.voting import as_file, review

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def lab(workspace, server):
    return Lab(workspace, server)


def test_a_win_on_the_tuned_cases_alone_names_no_winner_anywhere(lab, workspace, cli):
    new = lab.tuned_run(range(30), passes=EVEN | set(range(30)))
    result = lab.compare(lab.old, new)
    assert (result.winner, result.difference, result.tuned.unproven_winner) == (None, 0.25, "b")
    assert result.ci[0] < 0 < result.tuned.unadjusted_ci[0]
    assert result.p_value > 0.05
    assert not any(each.flagged for each in result.slices)
    assert lab.compare(new, lab.old).winner is None
    assert "may be due only to the tuning" in cli("compare", lab.old.id, new.id).out
    without = cli("compare", lab.old.id, new.id, "--format", "json").json["tuned"]["without"]
    assert (without["paired_cases"], without["a"], without["b"]) == (30, 0.5, 0.5)

    board = workspace.analysis.leaderboard([lab.old, new])
    assert [(each.ranks, each.untuned_value) for each in board.standings] == [((1, 2), 0.5)] * 2
    assert "On the 30 cases not used for tuning" in board.notes[0]
    assert "Without the 30 cases that its prompt was tuned on, it passed 50.0%" in run_verdict(new)
    outcome = lab.gate(min_pass_rate=0.7)
    assert (outcome.passed, outcome.stages[0].conditions[0].value) == (False, 0.5)
    assert lab.gate(min_pass_rate=0.5).passed


@pytest.mark.parametrize("at_random", [True, False])
def test_a_gates_zip_makes_the_same_allowance_in_an_empty_workspace(
    lab, workspace, tmp_path, at_random
):
    lab.tuned_run(range(30), passes=EVEN | set(range(30)), at_random=at_random)
    stage = {"name": "s", "dataset": "dataset", "model": "lab:m", "system": "New."}
    gate = {"title": "Gate", "stages": [stage | {"scorers": ["exact"], "min_pass_rate": 0.7}]}
    zipfile.ZipFile(io.BytesIO(workspace.gates.portable(json.dumps(gate)))).extractall(tmp_path)
    here = evalcore.gate(gate, workspace=workspace)
    in_ci = evalcore.gate(tmp_path / "gate.yaml", workspace=Workspace(tmp_path / "empty"))
    assert not in_ci.passed
    assert in_ci.stages[0].conditions == here.stages[0].conditions


def test_a_real_gain_wins_and_is_given_without_the_tuned_cases_too(lab):
    result = lab.compare(lab.old, lab.tuned_run(range(10), passes=EVEN | ODD))
    assert result.winner == "b"
    assert (
        "has 100.0% against 50.0% for lab:m (run 1) over 50 cases, a lead of 50.0"
        in (result.notes[0])
    )
    assert result.verdict.endswith("used for tuning, lab:m (run 2) is ahead by 50.0 points.")


def test_the_figures_without_the_tuned_cases_read_as_the_verdict_does(lab):
    new = lab.tuned_run(range(10), passes=EVEN | ODD)
    forwards, backwards = lab.compare(lab.old, new), lab.compare(new, lab.old)
    assert (forwards.winner, backwards.winner) == ("b", "a")
    assert backwards.notes[:3] == forwards.notes[:3]
    assert "−" not in backwards.notes[0]
    assert (
        forwards.notes[2]
        == "That is why the verdict's interval is widened to allow for the tuning."
    )


def test_two_equal_intervals_are_explained(lab):
    lab.tune("First.", range(10), passes=set(range(60)) - set(range(0, 60, 5)))
    result = lab.compare(lab.run("First."), lab.tuned_run(range(10), passes=EVEN | ODD))
    assert result.ci == result.tuned.without.ci != result.tuned.unadjusted_ci
    assert result.notes[2].endswith("the same as the interval without those cases.")


def test_leaving_out_its_failures_does_not_make_the_old_run_win(lab):
    rerun = lab.tuned_run(ODD, passes=set(range(30)), at_random=False)
    result = lab.compare(lab.old, rerun)
    assert result.tuned.without.ci[1] < 0
    assert (result.winner, result.tuned.failures) == (None, 30)
    assert "30 failures of lab:m (run 1)" in result.notes[1]


def test_learning_its_own_failures_beats_no_equal_model_and_passes_no_gate(lab):
    lab.passes["Other."] = set(range(30))
    other = lab.run("Other.")
    new = lab.tuned_run(ODD, passes=EVEN | ODD, at_random=False)
    result = lab.compare(other, new)
    assert result.tuned.without.ci[0] > 0
    assert result.winner is None
    assert run_verdict(new).endswith(
        "for the 30 cases that its prompt was tuned on, it passed 50.0%."
    )
    assert not lab.gate(min_pass_rate=0.9).passed
    assert lab.gate(baseline=new.id, margin=0.1).passed


def test_with_no_untuned_case_left_the_tuned_run_can_only_lose(lab):
    new = lab.tuned_run(range(60), passes=EVEN | ODD)
    result = lab.compare(lab.old, new)
    assert (result.winner, result.tuned.without) == (None, None)
    assert result.verdict.startswith("No verdict")
    assert "tuned on every one" in run_verdict(new)
    assert not lab.gate(min_pass_rate=0.5).passed
    lab.tune("Bad.", range(60), passes=set())
    assert lab.compare(lab.old, lab.run("Bad.")).winner == "a"


def test_a_gain_on_tuned_cases_hides_no_drop_from_trends_or_gates(lab, workspace):
    workspace.runs.pin(lab.old.id)
    lab.tuned_run(range(30), passes=set(range(30)))
    points = workspace.analysis.trend("dataset", "pass_rate")
    assert (points[1].value, points[1].untuned_value, points[1].drop) == (0.5, 0, True)
    assert trend_verdict(points, lab.old.id).startswith("Clearly below")
    assert not lab.gate(baseline="pinned", margin=0.25).passed


def test_a_tuned_baseline_makes_no_false_drop(lab, workspace):
    workspace.runs.pin(lab.tuned_run(range(30), passes=EVEN | set(range(30))).id)
    lab.run("Later.")
    last = workspace.analysis.trend("dataset", "pass_rate")[-1]
    assert (last.checked, last.drop) == (True, False)


def test_votes_without_the_tuned_cases_speak_of_the_winner(lab, workspace, server):
    new = lab.tuned_run(range(10), passes=EVEN | ODD)
    server.answer = prefers("good")
    judge_pairs(workspace, new, lab.old, "lab:judge", ProviderOptions(), stop_early=False)
    result = lab.compare(new, lab.old, metric="preference")
    assert f"{result.a.model} has a win rate of 75.0% over 50 pairs" in result.notes[0]
    assert f"used for tuning, {result.a.model} has a win rate of 75.0%" in result.verdict


def test_votes_are_given_without_the_tuned_cases_too(lab, workspace, server):
    new = lab.tuned_run(range(30), passes=EVEN | set(range(30)))
    server.answer = prefers("good")
    judge_pairs(workspace, lab.old, new, "lab:judge", ProviderOptions(), stop_early=False)
    result = lab.compare(lab.old, new, metric="preference")
    assert (result.winner, result.preference.winner, result.win_rate_b) == (None, None, 0.625)
    assert result.tuned.unproven_winner == "b"
    assert "has a win rate of 50.0% over 30 pairs" in result.notes[0]
    board = workspace.analysis.leaderboard([lab.old, new], "preference")
    assert [each.ranks for each in board.standings] == [(1, 2), (1, 2)]


def test_a_judge_stops_only_once_the_winner_is_certain_without_the_tuned_cases(
    lab, workspace, server
):
    first_in_review = [pair.a for pair in workspace._store.votes.pairs(lab.old, lab.old)[:12]]
    lab.passes["Bad."] = set()
    bad = lab.run("Bad.")
    new = lab.tuned_run(first_in_review, passes=EVEN | ODD)
    server.answer = prefers("good")
    judge_pairs(workspace, bad, new, "lab:judge", ProviderOptions(), stop_early=True)
    result = lab.compare(bad, new, metric="preference")
    assert (result.winner, result.preference.stopped_early) == ("b", True)
    assert result.tuned.votes_without.ci[0] > 0.5


def test_a_wording_from_the_playground_is_known_when_it_is_pasted(lab, workspace, cli):
    playground = workspace.playground
    workspace.models.save("mine", "lab:m", system="Saved.")
    variants = [{"model": "lab:m", "system": "New."}, "mine"]
    failures = playground.failures(lab.old, 5)
    playground.ask(playground.plan("dataset", variants, failures, scorers=["exact"]))
    tuned = lab.run(model="mine").spec.tuned_on
    assert tuned.positions == tuned.failures == tuple(sorted(failures.positions))

    playground.ask(playground.plan("dataset", variants, 10, scorers=["exact"]))
    command = ("run", "dataset", "--model", "lab:m", "--system", "New.", "--scorer", "exact")
    assert "tuned on every one of these cases" in cli(*command, "--limit", "10").out
    (run,) = cli(*command, "--format", "json").json["runs"]
    seen = {*failures.positions, *playground.sample("dataset", 10).positions}
    assert run["summary"]["untuned"]["cases"] == 60 - len(seen)


def test_peoples_votes_with_a_judges_help_allow_for_tuning_too(lab, workspace, server):
    lab.passes["Bad."] = set()
    bad = lab.run("Bad.")
    first_in_review = [pair.a for pair in workspace._store.votes.pairs(bad, bad)[:25]]
    new = lab.tuned_run(first_in_review, passes=EVEN | ODD)
    server.answer = prefers("good")
    judge_pairs(workspace, bad, new, "lab:judge", ProviderOptions())
    review(workspace, bad, new, "Ann", 28)
    result = lab.compare(bad, new, metric="preference")
    assert result.preference.assisting_judge == "lab:judge"
    assert (result.winner, result.tuned.unproven_winner) == (None, "b")
    assert result.tuned.without.paired_cases == 3


def test_older_wordings_are_untouched_by_a_trial(lab):
    before = lab.compare(lab.old, other := lab.run("Other."))
    lab.tune("New.", range(30))
    lab.tune(None, range(30))
    assert lab.run("Other.").spec.tuned_on is None
    assert lab.run().spec.tuned_on is None
    assert lab.compare(lab.old, other) == before
    assert before.tuned is None


def test_tuned_cases_are_found_in_another_version_with_their_copies(lab):
    lab.tune("New.", [3, 4])
    rows = [ROWS[7], {"id": "copy", "input": " QUESTION 3", "expected": "other"}, ROWS[3], ROWS[8]]
    assert lab.run("New.", rows=rows).spec.tuned_on.positions == (1, 2)


def test_scoring_again_keeps_the_tuned_cases_of_the_answers(lab, cli, workspace):
    new = lab.tuned_run([1, 2], passes=EVEN)
    lab.tune("New.", [30])
    cli("rescore", new.id, "--scorer", "contains")
    rescored = workspace.runs.all()[0]
    assert (rescored.spec.outputs_from, rescored.spec.tuned_on.positions) == (new.id, (1, 2))


def test_tuned_cases_travel_in_a_report(lab, workspace, tmp_path):
    new = lab.tuned_run(range(30), passes=EVEN | set(range(30)))
    report = as_file(workspace, lab.old, new)
    elsewhere = Workspace(tmp_path / "elsewhere")
    a, b = elsewhere.reports.import_report(report)
    assert elsewhere.analysis.compare(a, b).tuned == lab.compare(lab.old, new).tuned
    assert run_verdict(b) == run_verdict(new)

    changed = json.loads(report.data)
    changed["runs"][1]["settings"]["tuned_on"]["positions"] = [60]
    with pytest.raises(EvalcoreError, match="tuned on a case that it lacks"):
        elsewhere.reports.import_report(Upload("report.json", json.dumps(changed).encode()))


@pytest.mark.parametrize("title", [title for title, each in SCENARIOS.items() if not each.gain])
def test_equal_prompts_have_a_winner_at_most_one_time_in_twenty(title):
    counts = winners(SCENARIOS[title], cases=200, tuned=30, samples=300)["Evalcore"]
    assert counts["a"] + counts["b"] <= 15
