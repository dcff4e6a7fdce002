"""Trying a draft rubric, and several judges, on the answers that people have graded."""

import pytest

import evalcore
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Price
from evalcore.records.options import ProviderOptions
from evalcore.records.question_keys import question_key
from evalcore.reports.tables.rubric_trials import judges_table
from tests.support.rubric_trials import DRAFT, KINDS, SAVED, graded_file, graded_run, judge, set_up
from tests.support.server import Server, error

BY_SAVED = {"rubric": "support", "judge": "lab:large"}


@pytest.fixture
def trials(workspace, server):
    set_up(workspace, server)
    return workspace.rubric_trials


def reworded(number):
    return DRAFT.replace(description=f"Wording {number}.")


def test_a_draft_is_compared_with_the_saved_version_and_nothing_is_paid_twice(
    trials, workspace, server, tmp_path
):
    graded_run(workspace, tmp_path)
    assert trials.estimate(trials.plan(DRAFT, "lab:free")).calls == 160
    result = trials.run(DRAFT, "lab:free")
    assert result.verdict == "Agreement with people improved, from 75.0% to 100.0% on 80 labels."
    assert result.before_name == "the saved version 1, judged by lab:free"
    assert (len(result.change.fixed), result.change.broken) == (20, ())
    assert len(server.seen) == 160
    assert not any("human_grade" in text for seen in server.seen for text in seen.texts)

    assert trials.run(DRAFT, "lab:free").job_id == result.job_id
    workspace.jobs.delete(result.job_id)
    assert trials.run(DRAFT, "lab:free").change == result.change
    assert len(server.seen) == 160
    trials.run(reworded(1), "lab:free")
    assert len(server.seen) == 240


def test_before_comes_from_a_run_only_where_its_judge_and_rubric_match(
    trials, workspace, server, tmp_path
):
    graded_run(workspace, tmp_path)
    graded_run(workspace, tmp_path, rubric="support", judge="lab:free")
    assert trials.estimate(trials.plan(DRAFT, "lab:free")).calls == 80
    assert trials.estimate(trials.plan(DRAFT, "lab:other")).calls == 160
    workspace.models.connect("elsewhere", "compatible", f"{server.root}/v2")
    assert trials.estimate(trials.plan(DRAFT, "elsewhere:free")).calls == 160
    workspace.rubrics.save(SAVED.replace(passing_score=7))
    assert trials.estimate(trials.plan(DRAFT, "lab:free")).calls == 160


def test_a_new_rubric_is_compared_with_what_graded_the_run_or_with_nothing(
    trials, workspace, tmp_path
):
    graded_run(workspace, tmp_path, 24)
    new = DRAFT.replace(name="new")
    alone = trials.run(new, "lab:large")
    assert alone.change is None
    assert alone.verdict.startswith("Judged by lab:large, the draft agrees with people on 100.0%")
    graded_run(workspace, tmp_path, 24, **BY_SAVED)
    result = trials.run(new, "lab:large")
    assert result.before_name == "what graded run 2: lab:large with version 1 of “support”"
    assert result.change.before.agreement == 0.75
    assert trials.run(SAVED, "lab:large").change is None


def test_peoples_grades_that_score_a_run_are_its_labels_and_never_its_before(
    trials, workspace, tmp_path
):
    evalcore.run(graded_file(tmp_path, 8), outputs=["bot"])
    assert workspace.runs.all()[0].totals.passed == 4
    plan = trials.plan(DRAFT.replace(name="new"), "lab:large")
    assert (len(plan.labels), plan.spec.before) == (8, "nothing")


def test_corrections_show_fixed_cases_and_prove_nothing(trials, workspace, server, tmp_path):
    run = graded_run(workspace, tmp_path, 24, graded=False, **BY_SAVED)
    for case, _ in workspace.runs.results(run, range(3, 24, 4)):
        workspace.corrections.add(run, case.id, passed=False, reason="Too curt.", author="Ann")
    result = trials.run(DRAFT, "lab:large")
    assert len(server.seen) == 24 + 6
    assert len(result.change.fixed) == 6
    assert "none of them can test a judge" in result.verdict
    assert "they prove nothing" in " ".join(result.notes)
    assert result.choice.good_enough == ()


def test_attempts_outlast_jobs_runs_and_names_and_go_with_the_dataset(trials, workspace, tmp_path):
    run = graded_run(workspace, tmp_path, 8)
    first = trials.run(reworded(1), "lab:large")
    assert trials.run(reworded(2), "lab:large").change.attempt == 2
    assert trials.run(reworded(1), ["lab:large", "lab:small"]).change.attempt == 1
    workspace.jobs.delete(first.job_id)
    workspace.rubrics.rename("support", "care")
    workspace.runs.delete(run.id)
    graded_run(workspace, tmp_path, 8)
    workspace.datasets.rename("support", "parcels")
    assert trials.run(reworded(3).replace(name="care"), "lab:large").change.attempt == 3

    workspace.datasets.delete("parcels")
    assert workspace.jobs.all() == []
    for file in workspace.home.rglob("*"):
        assert not file.is_file() or b"Nothing is amiss" not in file.read_bytes()
    kinds = workspace._store.database.rows("SELECT DISTINCT kind FROM documents")
    assert not {("trial verdicts",), ("label attempt",)} & set(kinds)


def test_labels_that_tuned_either_version_are_no_evidence_and_many_are_sampled(
    trials, workspace, server, tmp_path
):
    graded_run(workspace, tmp_path, 40)
    keys = [question_key(f"Where is parcel {number}?") for number in range(40)]
    workspace.rubrics.save(SAVED.replace(passing_score=7, tuned_on=keys[:6]))
    plan = trials.plan(DRAFT.replace(tuned_on=keys[6:10]), "lab:large", sample=25)
    assert len(plan.labels) == 25
    assert set(plan.spec.seen) == {label.question for label in plan.labels} & set(keys[:10])
    assert "random sample of 25 of the 40 labels" in plan.summary[0]
    assert f"rest on {25 - len(plan.spec.seen)} held-out labels" in plan.summary[1]
    spent = trials.plan(DRAFT.replace(tuned_on=keys), "lab:large")
    assert spent.summary[0].startswith("None of these labels can test the draft")
    assert server.seen == []


def test_the_cheapest_good_judge_is_named_and_a_failing_one_spoils_nothing(
    trials, workspace, server, tmp_path
):
    graded_run(workspace, tmp_path, 40)
    result = trials.run(DRAFT, ["lab:large", "lab:gone", "lab:small", "lab:lenient"])
    assert result.judge_verdict == (
        "lab:small is the cheapest judge that is good enough: it agrees with people on 100.0% of "
        "40 labels, at $0.20 for 1,000 answers."
    )
    assert [(row[1], row[5], row[6]) for row in judges_table(result).rows[::2]] == [
        ("yes", "0 of 40", "$2.00"),
        ("yes", "0 of 40", "$0.20"),
    ]
    assert result.verdict.endswith("on 40 labels, judged by lab:large.")
    assert [each.level for each in result.judges[1::2]] == ["unchecked", "distrusted"]
    assert "lab:gone gave no verdict 40 times" in workspace.jobs.get(result.job_id).reason

    server.seen.clear()
    server.answer = lambda seen: judge(type(seen)(seen.path, {}, seen.body | {"model": "back"}))
    mended = trials.run(DRAFT, ["lab:large", "lab:gone", "lab:small", "lab:lenient"])
    assert (mended.job_id, mended.choice.cheapest) == (result.job_id, "lab:gone")
    assert len(server.seen) == len(server.calls_to("gone")) == 40


def test_the_headline_names_its_judge_and_a_better_one(trials, workspace, tmp_path):
    graded_run(workspace, tmp_path, 8)
    verdict = trials.run(SAVED, ["lab:lenient", "lab:gone", "lab:large"]).verdict
    assert verdict.startswith("Judged by lab:lenient, the draft agrees with people on 50.0%")
    assert verdict.endswith("The highest agreement is that of lab:large, with 75.0% of 8.")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("column", ["outcome", "human_grade"])
@pytest.mark.parametrize("first", [{"input": "ticket"}, {"input": "question", "limit": 3}])
def test_a_files_grades_are_found_when_its_only_run_lacks_them(
    trials, workspace, tmp_path, column, first
):
    path = tmp_path / "tickets.csv"
    rows = [
        f"T{n},Where is parcel {n}?,A fine reply {n}.,{('pass', 'fail')[n % 2]}" for n in range(8)
    ]
    path.write_text("\n".join([f"ticket,question,bot,{column}", *rows]))
    evalcore.run(path, outputs=["bot"], score=[column], **first)
    workspace.datasets.add(path, input="question", outputs=["bot"], human=[column], replace=True)
    (source,) = trials.sources()
    assert source.models_without_run == ("bot",)
    trials.add_runs(source)
    assert trials.sources()[0].models_without_run == ()
    plan = trials.plan(DRAFT.replace(name="new"), "lab:large")
    assert (len(plan.labels), plan.spec.before) == (8, "nothing")


def test_a_judge_whose_server_is_down_holds_up_no_other(trials, workspace, tmp_path):
    graded_run(workspace, tmp_path, 8)
    stopped = Server()
    workspace.models.connect("down", "compatible", stopped.url)
    stopped.close()
    with pytest.raises(EvalcoreError):
        trials.run(DRAFT, "down:large")
    assert trials.jobs(workspace.runs.all()) == []
    result = trials.run(DRAFT, ["down:large", "lab:large"])
    assert result.verdict.startswith("down:large gave no verdict")
    assert [each.agreement.labels for each in result.judges] == [0, 8]


def test_a_draft_that_needs_a_missing_context_is_refused(trials, workspace, tmp_path):
    graded_run(workspace, tmp_path, 4)
    with pytest.raises(EvalcoreError, match="context"):
        trials.plan(workspace.rubrics.get("groundedness"), "lab:large")


def test_few_labels_confirm_no_judge(trials, workspace, tmp_path):
    graded_run(workspace, tmp_path, 15)
    result = trials.run(DRAFT, ["lab:large", "lab:small"])
    assert result.choice.good_enough == ()
    assert result.judge_verdict.startswith("No judge can be called good enough yet")
    assert result.verdict.startswith("Too early to say")


def test_cached_replies_have_their_true_cost_and_an_unknown_price_is_not_zero(
    trials, workspace, server, tmp_path
):
    graded_run(workspace, tmp_path, 24, rubric=DRAFT, judge="lab:large")
    server.seen.clear()
    assert trials.run(DRAFT.replace(name="new"), "lab:large").judges[
        0
    ].usd_per_thousand == pytest.approx(2)
    assert server.seen == []

    workspace.models.connect("vendor", "openai", server.url, key="sk-test-0123456789")
    result = trials.run(DRAFT, ["lab:large", "vendor:unlisted"])
    assert result.judges[1].usd_per_thousand is None
    assert result.choice.cheapest is None
    assert "the cost of vendor:unlisted is unknown" in result.judge_verdict
    workspace.configure(
        prices=workspace.settings.prices | {"vendor:unlisted": Price(input=0.1, output=0)}
    )
    assert trials.result(workspace.jobs.get(result.job_id)).choice.cheapest == "vendor:unlisted"


def test_a_judge_without_verdicts_is_dropped_and_not_paid_again(
    trials, workspace, server, tmp_path
):
    graded_run(workspace, tmp_path)
    new = DRAFT.replace(name="new")
    result = trials.run(new, "lab:babbler", concurrency=2)
    assert result.verdict.startswith("lab:babbler gave no verdict")
    calls = len(server.seen)
    assert calls < 40
    trials.run(new, "lab:babbler")
    assert len(server.seen) == calls


def test_a_judge_that_skips_many_cases_is_not_good_enough(trials, workspace, server, tmp_path):
    graded_run(workspace, tmp_path, 40)
    server.answer = lambda seen: error(400) if "rude" in seen.fenced("answer") else judge(seen)
    (figures,) = trials.run(DRAFT, "lab:large").judges
    assert (figures.agreement.agreement, figures.without_verdict) == (1, 10)
    assert figures.level == "partly"


def test_a_trial_stops_at_its_budget_shows_nothing_and_resumes(trials, workspace, server, tmp_path):
    graded_run(workspace, tmp_path, 24)
    options = ProviderOptions(budget_usd=0.03, judge_max_tokens=200)
    (job,) = workspace.jobs.execute(trials.create(trials.plan(DRAFT, "lab:large", None, options)))
    assert job.status == "stopped"
    assert 0 < job.budget_used.usd <= 0.03
    with pytest.raises(EvalcoreError, match="did not reach its end"):
        trials.result(job)
    workspace.jobs.execute(workspace.jobs.reopen(job.id, budget_usd=1))
    assert len(trials.result(job).change.fixed) == 6
    assert len(server.seen) == 48


def test_choices_try_the_pairwise_judge_and_reuse_its_votes(trials, workspace, server, tmp_path):
    rows = ["question,one,two,human_choice"]
    for number in range(48):
        pair = [f"A fine reply {number}.", f"A {KINDS[2 + number % 2]} reply {number}."]
        first_wins = number % 4 < 2
        one, two = pair if first_wins else pair[::-1]
        rows.append(f"Question {number}?,{one},{two},{'one' if first_wins else 'two'}")
    (tmp_path / "pairs.csv").write_text("\n".join(rows))
    workspace.datasets.add(tmp_path / "pairs.csv", outputs=["one", "two"])
    with pytest.raises(EvalcoreError, match="have no run yet"):
        trials.plan(DRAFT, "lab:free")
    trials.add_runs(trials.sources()[0])
    evalcore.compare("2", "1", judge="lab:free", rubric="support")
    server.seen.clear()
    result = trials.run(DRAFT, "lab:free")
    assert result.basis == "choices"
    assert result.verdict == "Agreement with people improved, from 50.0% to 100.0% on 48 labels."
    assert len(server.seen) == 96


@pytest.mark.parametrize(
    ("judges", "options", "message"),
    [
        ([], {}, "at least one judge"),
        ([f"lab:{name}" for name in "abcde"], {}, "at most 4"),
        (["lab:large", "lab:large"], {}, "the same judge"),
        ("lab:large", {"sample": 0}, "whole number from 1"),
        ("lab:large", {"basis": "choices"}, "Nobody has graded"),
    ],
)
def test_a_bad_request_is_refused(trials, workspace, tmp_path, judges, options, message):
    graded_run(workspace, tmp_path, 4)
    with pytest.raises(EvalcoreError, match=message):
        trials.run(DRAFT, judges, **options)
