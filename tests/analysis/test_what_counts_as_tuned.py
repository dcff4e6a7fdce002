"""Which runs count as tuned, and what is said before and after one that has too few other cases."""

import pytest

import evalcore
from evalcore.records.options import RunOptions
from evalcore.reports.sentences.runs import run_remarks, run_verdict
from tests.support.tuned_prompts import EVEN, ODD, ROWS, Lab

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def lab(workspace, server):
    return Lab(workspace, server)


def ask(workspace, systems, cases):
    """Try some system texts in the playground, and return the positions of the cases."""
    variants = [{"model": "lab:m", "system": system} for system in systems]
    trial = workspace.playground.plan("dataset", variants, cases, scorers=["exact"])
    workspace.playground.ask(trial)
    return set(trial.choice.positions)


def notes_before(workspace, system, limit=None):
    options = RunOptions(models=("lab:m",), system=system, scorers=("exact",), limit=limit)
    return " ".join(workspace.runs.plan("dataset", options).notes)


@pytest.mark.parametrize(
    "wording",
    [
        {"system": "First."},
        {"system": "First.  "},
        {"system": "Never tried."},
        {"system": "old."},
        {"system": "Old.", "prompt": "Answer: {input}"},
        {"prompt": "Answer: {input}"},
        {"model": "kept@1"},
    ],
)
def test_any_new_wording_is_tuned_on_every_case_that_was_tried(lab, workspace, wording):
    seen = ask(workspace, ["First."], 10)
    workspace.playground.keep("dataset", {"model": "lab:m", "system": "First."}, "kept")
    seen |= ask(workspace, ["Second."], workspace.playground.failures(lab.old, 20))
    assert set(lab.run(**wording).spec.tuned_on.positions) == seen


def test_an_edit_that_was_never_tried_cannot_win_on_the_tried_cases(lab, workspace):
    lab.passes["Edited."] = EVEN | ask(
        workspace, ["Draft."], workspace.playground.failures("1", 25)
    )
    result = lab.compare(lab.old, lab.run("Edited."))
    assert (result.winner, result.tuned.unproven_winner) == (None, "b")


def test_later_play_never_hurts_a_gate_even_with_its_wording_as_the_control(lab, workspace):
    seen = ask(workspace, ["New."], 10)
    before = lab.gate(min_pass_rate=0.4)
    ask(workspace, ["Old.", "New.", "Newer."], 50)
    ask(workspace, ["Old.", "New."], workspace.playground.failures(lab.old, 30))
    after = lab.gate(min_pass_rate=0.4)
    assert after.passed and after.stages[0].conditions == before.stages[0].conditions
    assert set(lab.run("New.").spec.tuned_on.positions) == seen
    assert lab.run("Old.").spec.tuned_on is None


def test_only_an_earlier_run_on_those_cases_clears_a_wording(lab, workspace):
    lab.run("Weekly.", name="a copy")
    lab.run("Borrowed.", rows=[{"input": "Other 1", "expected": "good"}], name="other")
    seen = ask(workspace, ["Weekly.", "Borrowed."], 10)
    assert lab.run("Weekly.", name="a copy").spec.tuned_on is None
    assert set(lab.run("Borrowed.").spec.tuned_on.positions) == seen


def test_failures_within_a_random_sample_do_not_lower_the_rate(lab):
    lab.tune("New.", range(20))
    run = lab.tuned_run(ODD, passes=EVEN | ODD, at_random=False)
    assert run.spec.tuned_on.failures == tuple(range(21, 60, 2))
    assert run_verdict(run).endswith("40 cases that its prompt was tuned on, it passed 50.0%.")
    assert "passed 50.0% of 40 cases. That counts 20 cases" in run_remarks(run, "It", [])[0]
    assert lab.gate(min_pass_rate=0.5).passed
    assert not lab.gate(min_pass_rate=0.51).passed


def test_a_run_that_mended_none_of_its_failures_has_one_pass_rate(lab):
    verdict = run_verdict(lab.tuned_run(ODD, passes=EVEN, at_random=False))
    assert verdict.endswith("It owes none of that to the 30 cases that its prompt was tuned on.")


def test_the_verdict_is_two_sentences_and_a_note_names_the_run_that_failed(lab, workspace, cli):
    lab.passes |= {"Bad.": set(), "New.": EVEN | ODD}
    bad = lab.run("Bad.")
    ask(workspace, ["New."], workspace.playground.failures(lab.old, 5))
    new = lab.run("New.")
    cli("rescore", new.id, "--scorer", "exact", "--scorer", "contains")
    assert workspace.runs.all()[0].spec.tuned_on == new.spec.tuned_on
    result = lab.compare(bad, new)
    assert result.verdict.split(". ")[1:] == [
        "That allows for the 5 cases that lab:m (run 3) was tuned on."
    ]
    assert "5 failures of lab:m (run 1)" in result.notes[1]
    workspace.runs.delete(lab.old.id)
    assert "5 failures of an earlier run" in lab.compare(bad, new).notes[1]


def test_a_plan_says_when_few_of_its_cases_are_untried(lab, workspace):
    ask(workspace, ["New."], 20)
    none, few = notes_before(workspace, "New.", 15), notes_before(workspace, "New.", 25)
    assert "has tried every case of this run" in none and "Run at least 50 cases" in none
    assert "all but 5 of this run's 25 cases" in few
    assert notes_before(workspace, "New.", 50) == notes_before(workspace, "Old.", 15) == ""
    ask(workspace, ["New."], 50)
    assert "Run the whole dataset, which has 10 untried" in notes_before(workspace, "New.", 15)
    assert "Add new cases" in notes_before(workspace, "New.")
    variant = {"model": "lab:m", "system": "New."}
    assert "all but 10" in workspace.playground.plan_runs("dataset", [variant]).notes[-1]
    assert not any(
        "tried" in each for each in workspace.playground.plan("dataset", [variant]).notes
    )


def test_a_sample_of_tuned_cases_is_to_be_extended(lab, workspace):
    ask(workspace, ["New."], 20)
    lab.passes["New."] = EVEN | ODD
    new = lab.run("New.", limit=15)
    supply = "more cases: the dataset has 40 that were not used for tuning."
    assert lab.compare(lab.old, new).verdict.endswith(f"Extend the runs to {supply}")
    assert run_verdict(new).endswith(f"Extend the run to {supply}")
    assert "Extend the runs" in workspace.analysis.leaderboard([lab.old, new]).verdict
    (condition,) = lab.gate(min_pass_rate=0.5, limit=15).stages[0].conditions
    assert condition.text.endswith(f"Give the stage {supply}")
    assert "every case" in workspace.runs.plan_extension([new.id], limit=20).notes[0]
    evalcore.extend(new.id, workspace=workspace)
    assert lab.compare(lab.old, workspace.runs.get(new.id)).winner == "b"


def test_new_cases_are_the_remedy_only_when_the_dataset_has_no_other(lab):
    lab.tune("New.", range(len(ROWS)))
    assert "Add new cases" in lab.compare(lab.old, lab.run("New.", limit=15)).verdict
