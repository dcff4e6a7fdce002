"""What the playground has asked, in a trial or in a run, is not asked a second time."""

import pytest

import evalcore
from evalcore import Variant
from evalcore.records.models import Price
from evalcore.workspace import restore
from tests.support.playground import (
    JUDGE,
    MODEL,
    PROMPTS,
    add_sums,
    answer_sum,
    connect,
    open_trial,
    variants,
)
from tests.support.server import error

PLAIN, CAREFUL = (Variant(model=MODEL, prompt=prompt) for prompt in PROMPTS[:2])


@pytest.fixture
def playground(workspace, server):
    connect(workspace, server, paid=False)
    add_sums(workspace)
    return workspace.playground


@pytest.fixture
def run_all(workspace, playground):
    def run(chosen, **options):
        plan = playground.plan_runs("sums", chosen, **options)
        if plan := playground.reuse(plan, playground.earlier_runs(plan)):
            workspace.jobs.execute(playground.create_runs(plan))

    return run


def uses(playground, chosen, **options):
    found = playground.earlier_runs(playground.plan_runs("sums", chosen, **options))
    return [each and each.use for each in found]


def test_answers_and_verdicts_outlast_a_new_price(playground, workspace, server, run_all):
    playground.ask(playground.plan("sums", [CAREFUL], judge=JUDGE))
    for model in (MODEL, JUDGE):
        workspace.models.set_price(model, Price(input=1, output=2))
    trial = playground.plan("sums", [CAREFUL], judge=JUDGE)
    (column,) = trial.table().columns
    assert (trial.estimate().calls, column.count("passed")) == (0, 10)
    assert column.cost_usd == pytest.approx(10 * 0.00002)
    plan = playground.plan_runs("sums", [CAREFUL], judge=JUDGE)
    assert workspace.runs.estimate(plan).reused_calls == 20
    run_all([CAREFUL], judge=JUDGE)
    assert len(server.seen) == 60
    assert workspace.runs.all()[0].totals.cached == 10
    assert playground.plan("sums", [CAREFUL.replace(max_tokens=5)]).estimate().calls == 10


def test_the_replies_come_back_from_a_backup(playground, workspace, server, tmp_path):
    playground.ask(playground.plan("sums", variants(), judge=JUDGE))
    workspace.backup(tmp_path / "backup.zip")
    restore(tmp_path / "backup.zip", tmp_path / "elsewhere")
    restored = evalcore.Workspace(tmp_path / "elsewhere").playground
    trial = restored.plan("sums", variants(), judge=JUDGE)
    assert trial.estimate().calls == 0
    assert [len(column.results) for column in trial.table().columns] == [10, 10, 10]
    assert restored.history("sums")[0].spec.variants == tuple(variants())


def test_a_baseline_is_asked_once_whatever_its_name_and_price(workspace, server, run_all):
    evalcore.run("sums", models=[MODEL], prompt=PROMPTS[0], scorers=["answer"])
    workspace.models.set_price(MODEL, Price(input=1, output=2))
    for _ in range(2):
        run_all([PLAIN.replace(name="baseline"), CAREFUL])
        assert (len(server.seen), len(workspace.runs.all())) == (60, 2)


def test_only_a_run_that_asked_the_same_is_found(playground, workspace, run_all):
    run_all([PLAIN])
    others = [PLAIN.replace(temperature=0), PLAIN.replace(model="lab:large"), CAREFUL]
    assert uses(playground, [*others, PLAIN]) == [None, None, None, "whole"]
    assert uses(playground, [PLAIN, PLAIN]) == ["whole", None]
    for option in ({"no_cache": True}, {"repeats": 2}, {"limit": 10}):
        assert uses(playground, [PLAIN], **option) == [None]
    add_sums(workspace, size=31)
    assert uses(playground, [PLAIN]) == [None]


def test_with_another_scoring_the_answers_are_scored_again(playground, workspace, server, run_all):
    run_all([PLAIN])
    assert uses(playground, [PLAIN], judge=JUDGE) == ["answers"]
    run_all([PLAIN, CAREFUL], judge=JUDGE)
    assert (len(server.calls_to("small")), len(server.calls_to("judge"))) == (60, 60)
    assert [run.status for run in workspace.runs.all()] == ["completed"] * 3
    assert uses(playground, [PLAIN, CAREFUL], judge=JUDGE) == ["whole", "whole"]


def test_a_run_with_errors_is_no_baseline(playground, server, run_all):
    server.answer = lambda seen: error(400, "No") if "is 7 " in seen.prompt else answer_sum(seen)
    run_all([PLAIN])
    assert uses(playground, [PLAIN]) == ["unfinished"]


def test_the_dialog_compares_a_new_wording_with_the_existing_run(app, workspace, server, run_all):
    run_all([PLAIN])
    (baseline,) = workspace.runs.all()
    open_trial(app, workspace, [PLAIN, CAREFUL])
    workspace.models.set_price(MODEL, Price(input=1, output=2))
    app.click("Run all cases")
    assert f"Run {baseline.id} was made at another price" in app.text
    assert "30 calls" in app.text
    (toggle,) = [each for each in app.test.toggle if f"Use run {baseline.id}" in each.label]
    toggle.set_value(False)
    app.run()
    assert "60 calls" in app.text
    app.test.toggle(key=toggle.key).set_value(True)
    app.click("Start the run")
    assert app.query["a"] == baseline.id
    assert len(workspace.runs.all()) == 2


def test_variants_that_all_have_their_runs_lead_straight_to_them(app, workspace, run_all):
    run_all([PLAIN, CAREFUL])
    open_trial(app, workspace, [CAREFUL, PLAIN])
    app.click("Run all cases")
    app.click("Show the results")
    prompt_by_id = {run.id: run.spec.model.prompt for run in workspace.runs.all()}
    assert [prompt_by_id[app.query[side]] for side in "ab"] == [CAREFUL.prompt, PLAIN.prompt]
    assert len(prompt_by_id) == 2


@pytest.mark.parametrize("old_scorer", ["answer", "exact"])
def test_the_existing_run_is_the_one_to_beat_from_any_column(app, workspace, run_all, old_scorer):
    run_all([PLAIN], scorers=[old_scorer])
    open_trial(app, workspace, [CAREFUL, PLAIN])
    app.click("Run all cases")
    app.click("Start the run")
    sides = [workspace.runs.get(app.query[side]).spec.model.prompt for side in "ab"]
    assert sides == [PLAIN.prompt, CAREFUL.prompt]


def test_of_two_existing_runs_the_older_is_the_one_to_beat(app, workspace, run_all):
    run_all([PLAIN])
    run_all([CAREFUL])
    open_trial(app, workspace, [CAREFUL, PLAIN])
    app.click("Run all cases")
    app.click("Show the results")
    assert workspace.runs.get(app.query["a"]).spec.model.prompt == PLAIN.prompt


@pytest.mark.parametrize(
    ("name", "first", "later"),
    [
        ("", "lab:small (variant A)", "lab:small (variant A, wording {})"),
        ("terse", "terse", "terse (wording {})"),
        ("saved", "saved (edited)", "saved (edited, wording {})"),
    ],
)
def test_each_wording_has_a_name_of_its_own(playground, workspace, run_all, name, first, later):
    workspace.models.save("saved", MODEL, prompt="Saved: {input}")
    wordings = [each.replace(name=name) for each in variants()]
    for variant in wordings:
        run_all([variant])
    runs = sorted(workspace.runs.all(), key=lambda run: int(run.id))
    assert [run.model for run in runs] == [first, later.format(2), later.format(3)]

    def planned_name(variant):
        return playground.plan_runs("sums", [variant]).specs[0].model.label

    assert [planned_name(variant) for variant in wordings] == [run.model for run in runs]
    reworded = playground.variant_of(runs[1]).replace(prompt="Kindly: {input}")
    assert planned_name(reworded) == later.format(4)


def test_the_leaderboard_ranks_every_wording_of_a_column(app, run_all):
    for variant in variants():
        run_all([variant])
    app.open("leaderboard")
    for name in ("(variant A)", "(variant A, wording 2)", "(variant A, wording 3)"):
        assert name in app.text
