"""The playground asks only for what it lacks, and a full run reuses what it has."""

import asyncio
import threading

import pytest

import evalcore
from evalcore import EvalcoreError, NameTakenError, Variant
from evalcore.records.models import Price
from evalcore.reports.sentences.playground import outcome_text
from tests.support.playground import (
    JUDGE,
    MODEL,
    PROMPTS,
    add_sums,
    answer_sum,
    connect,
    variants,
)
from tests.support.server import error, verdict
from tests.support.tools import wait_for

JUDGED = {"judge": JUDGE, "judge_max_tokens": 20, "budget_usd": 100}


@pytest.fixture
def playground(workspace, server):
    connect(workspace, server)
    add_sums(workspace)
    return workspace.playground


@pytest.fixture
def new_calls(playground, server):
    """Ask a trial, check its estimate, and return how many calls the server got for it."""

    def ask(chosen, cases=10, dataset="sums", **options):
        before = len(server.seen)
        trial = playground.plan(dataset, chosen, cases, **options)
        estimate = trial.estimate()
        playground.ask(trial)
        assert estimate.calls - estimate.cached_calls == len(server.seen) - before
        return len(server.seen) - before

    return ask


def expire_cache(home):
    for path in home.glob("cache.sqlite*"):
        path.unlink()


def test_only_what_changed_is_asked(new_calls, home):
    three = variants()
    assert new_calls(three) == 30
    expire_cache(home)
    assert new_calls(three) == 0
    assert new_calls([*three[:2], three[2].replace(prompt="Kindly: {input}")]) == 10
    assert new_calls([each.replace(name="Renamed") for each in reversed(three)]) == 0
    assert new_calls(three, cases=12) == 6
    assert new_calls([three[0].replace(temperature=0.5)]) == 10
    assert new_calls(variants(["Twice: {input}"] * 2)) == 10


def test_the_table_has_answers_scores_cost_and_latency(playground):
    trial = playground.plan("sums", variants(), 30)
    assert all(cell.result is None for cell in trial.table().columns[0].cells)
    table = playground.ask(trial)
    assert [column.count("passed") for column in table.columns] == [15, 30, 30]
    assert table.columns[0].cost_usd == pytest.approx(0.6)
    assert table.columns[0].median_latency_ms > 0
    for case, result in zip(table.cases, table.columns[1].results, strict=True):
        assert result.answer.output == f"The answer is {case.expected}."


def test_another_scoring_asks_no_model_again(playground, new_calls, server, home):
    new_calls(variants(), scorers=["none"])
    expire_cache(home)
    trial = playground.plan("sums", variants(), scorers=["numeric"])
    assert trial.table().columns[1].count("passed") == 10
    judged = playground.plan("sums", variants(), **JUDGED).table().columns[1]
    assert judged.results[0].scores["rubric"].reason == "The judge has not graded this answer yet."
    assert new_calls(variants(), **JUDGED) == len(server.calls_to("judge")) == 30
    assert new_calls(variants(), threshold=0.95, **JUDGED) == 0


def test_errors_and_unreadable_verdicts_are_shown_and_asked_again(playground, server):
    def flaky(seen):
        if seen.model == "judge":
            return "No idea." if "What is 4 " in seen.prompt else verdict(9)
        return error(400, "Too rude") if "What is 3 " in seen.prompt else answer_sum(seen)

    server.answer = flaky
    trial = playground.plan("sums", variants()[1:2], 30, **JUDGED)
    (column,) = playground.ask(trial).columns
    by_position = {result.position: result for result in column.results}
    assert "Too rude" in by_position[3].answer.error
    assert "could not be read" in by_position[4].scores["rubric"].reason
    server.answer, server.seen = answer_sum, []
    assert playground.ask(trial).columns[0].count("passed") == 30
    assert sorted(seen.model for seen in server.seen) == ["judge", "judge", "small"]


@pytest.mark.parametrize(
    ("paid", "size", "different", "options"),
    [
        (True, 30, None, {}),
        (False, 30, None, {}),
        (True, 30, 4, {}),
        (True, 30, None, JUDGED),
        (True, 30, None, {"repeats": 2}),
        (True, 30, None, {"limit": 15}),
        (True, 30, None, {**JUDGED, "judge_sample": 12}),
        (True, 30, None, {**JUDGED, "judge_sample": 12, "scorers": ["numeric"]}),
        (False, 450, 300, {}),
    ],
)
def test_a_full_run_reuses_the_trial(workspace, server, home, paid, size, different, options):
    connect(workspace, server, paid=paid)
    dataset, playground = add_sums(workspace, size, different), workspace.playground
    playground.ask(playground.plan(dataset, variants()[:2], **options))
    expire_cache(home)
    server.seen = []

    plan = playground.plan_runs(dataset, variants()[:2], **options)
    estimate = workspace.runs.estimate(plan)
    (job,) = workspace.jobs.execute(playground.create_runs(plan))
    runs = [workspace.runs.get(run_id) for run_id in job.run_ids]
    usage, operations = workspace.analysis.usage(runs)

    reused = operations["generate"].cached
    assert reused == 20 or "judge_sample" in options
    assert len(server.calls_to("small")) == sum(run.planned for run in runs) - reused
    assert estimate.reused_calls == usage.cached_calls > 0
    assert estimate.calls - estimate.reused_calls == len(server.seen)
    assert usage.cost_usd == pytest.approx(len(server.seen) * (0.02 if paid else 0))
    if options == JUDGED:
        assert operations["judge"].cached == 20
    assert all(run.spec.tuned_on for run in runs)


def test_other_runs_and_runs_without_the_cache_ask_afresh(playground, new_calls, workspace, server):
    new_calls(variants()[:1])
    plan = playground.plan_runs("sums", variants()[:1], no_cache=True)
    (job,) = workspace.jobs.execute(playground.create_runs(plan))
    assert len(server.seen) == 40
    (job,) = workspace.jobs.execute(
        playground.create_runs(playground.plan_runs("sums", variants()[:1]))
    )
    assert len(server.seen) == 40
    workspace.jobs.execute(workspace.runs.plan_again(job.run_ids).create())
    assert len(server.seen) == 70


def test_trials_are_no_runs_and_no_listed_jobs_but_are_paid_for(playground, new_calls, workspace):
    new_calls(variants())
    assert workspace.runs.all() == workspace.jobs.all() == []
    calls, used = playground.spent("sums")
    assert (calls, used.usd) == (30, pytest.approx(0.6))
    assert workspace.models.spent_this_month().usd == pytest.approx(0.6)


@pytest.mark.parametrize("is_monthly", [False, True])
def test_a_budget_stops_a_trial_and_its_answers_stay(playground, workspace, server, is_monthly):
    workspace.configure(monthly={"usd": 0.5 if is_monthly else None})
    trial = playground.plan("sums", variants(), budget_usd=None if is_monthly else 0.5)
    with pytest.raises(EvalcoreError, match="budget"):
        playground.ask(trial)
    assert 0 < workspace.models.spent_this_month().usd <= 0.5
    assert sum(len(column.results) for column in trial.table().columns) == len(server.seen)
    assert workspace.jobs.unfinished() == []
    workspace.configure(monthly={})
    playground.ask(playground.plan("sums", variants()))
    assert len(server.seen) == 30


def test_what_a_job_is_asking_is_not_taken_up_twice(playground, workspace, server):
    first = playground.create(playground.plan("sums", variants()[:2]))
    assert playground.create(playground.plan("sums", variants()[:2])) is None
    second = playground.create(playground.plan("sums", variants()))
    assert workspace.jobs.live() == [second, first]
    with pytest.raises(EvalcoreError, match="not paid for twice"):
        playground.create_runs(playground.plan_runs("sums", variants()[:1]))
    workspace.jobs.execute(first, second)
    assert len(server.seen) == 30


def test_cases_come_from_a_sample_failures_or_a_tag(playground, workspace):
    assert playground.sample("sums", 20).positions[:10] == playground.sample("sums").positions
    evalcore.run("sums", models=[MODEL], prompt=PROMPTS[0], max_tokens=20, scorers=["answer"])
    (run,) = workspace.runs.all()
    failures = playground.failures(run, 5)
    assert (len(failures.positions), failures.available) == (5, 15)
    assert all(position % 2 for position in failures.positions)
    workspace.tags.add("Hard", run, ["c2", "c7"])
    assert playground.tag_names("sums") == ["Hard"]
    assert sorted(playground.tagged("sums", "hard").positions) == [2, 7]


@pytest.mark.parametrize(
    ("chosen", "cases", "message"),
    [
        (variants(["{input} It is {expected}."]), 10, "pass by copying"),
        (variants(["{inptu}"]), 10, "“inptu”, which the dataset lacks"),
        (variants(["Hello"]), 10, "names no column"),
        (variants(PROMPTS * 2), 10, "from 1 to 4 variants"),
        ([{"model": MODEL, "temperature": 9}], 10, "temperature"),
        (variants(), 4, "from 5 to 50"),
        (variants(), 51, "from 5 to 50"),
    ],
)
def test_bad_trials_are_refused(playground, chosen, cases, message):
    with pytest.raises(EvalcoreError, match=message):
        playground.plan("sums", chosen, cases)


def test_braces_of_json_are_sent_and_doubtful_prompts_are_pointed_out(playground, server):
    variant = Variant(model=MODEL, system="On {topic}", prompt='{input} As {"n": {expected}}')
    trial = playground.plan("sums", [variant.replace(max_tokens=20)], scorers=["none"])
    assert "shown the expected answer" in trial.notes[0]
    assert "{topic} is not filled in" in trial.notes[1]
    case = playground.ask(trial).cases[0]
    assert f'{case.input} As {{"n": {case.expected}}}' in [seen.prompt for seen in server.seen]


def test_a_kept_variant_is_a_saved_model_that_can_be_edited_again(playground, new_calls):
    first, second, _ = variants()
    new_calls([first, second])
    assert playground.keep("sums", first, "solver").version == 1
    with pytest.raises(NameTakenError):
        playground.keep("sums", second, "solver")
    assert playground.keep("sums", second, "solver", replace=True).version == 2
    assert new_calls(["solver", "solver@1"]) == 0
    edited = Variant(model="solver", prompt="Kindly: {input}")
    assert new_calls([edited]) == 10
    as_saved, changed = playground.plan_runs("sums", ["solver", edited]).specs
    assert (as_saved.model.label, as_saved.model.version) == ("solver", 2)
    assert (changed.model.label, changed.model.prompt) == ("solver (edited)", "Kindly: {input}")


def test_answers_follow_a_renamed_dataset(new_calls, workspace, home):
    new_calls(variants())
    expire_cache(home)
    workspace.datasets.rename("sums", "additions")
    assert new_calls(variants(), dataset="additions") == 0


@pytest.mark.parametrize("erase", ["delete", "clear"])
def test_deletion_erases_wordings_and_answers(playground, workspace, server, home, erase):
    add_sums(workspace, name="same cases")
    server.answer = lambda seen: "A confidential answer"
    playground.ask(playground.plan("sums", variants(["Secret wording {input}"])))
    dataset = workspace.datasets.get("sums")
    if erase == "delete":
        workspace.datasets.delete("sums")
    else:
        playground.clear("sums")
    assert workspace.jobs.all("playground") == []
    assert workspace._store.playground.positions(dataset) == set()
    for path in filter(lambda path: path.is_file(), home.rglob("*")):
        assert b"confidential" not in path.read_bytes()
        assert b"Secret wording" not in path.read_bytes()


def test_keeping_a_variant_keeps_the_address_that_was_typed(workspace, server, home):
    add_sums(workspace)
    workspace.models.set_price("compatible:small", Price(input=1, output=2))
    playground, variant = workspace.playground, Variant(model="compatible:small", prompt=PROMPTS[0])
    playground.ask(playground.plan("sums", [variant], base_url=server.url))
    for name in ("first", "second"):
        assert (
            playground.keep("sums", variant, name, base_url=server.url).model == "my-server:small"
        )
    assert playground.plan("sums", ["second"]).estimate().calls == 0


def test_an_extended_run_reuses_the_trial_and_its_deletion_names_the_playground(
    playground, new_calls, workspace, server, home
):
    new_calls(variants()[:1])
    expire_cache(home)
    plan = playground.plan_runs("sums", variants()[:1], limit=5)
    (job,) = workspace.jobs.execute(playground.create_runs(plan))
    assert len(server.seen) == 10
    evalcore.extend(*job.run_ids)
    assert len(server.seen) == 30
    run = workspace.runs.get(job.run_ids[0])
    assert "reused 10 answers" in " ".join(workspace.reports.remarks(run))
    assert workspace.runs.delete(run.id).dependents.playgrounds == ("sums@1",)


def test_answers_are_shown_while_the_judge_is_at_work(playground, workspace, server):
    judge_may_reply = threading.Event()

    async def slow_judge(seen):
        while seen.model == "judge" and not judge_may_reply.is_set():
            await asyncio.sleep(0.02)
        return answer_sum(seen)

    server.answer = slow_judge
    trial = playground.plan("sums", variants()[1:2], 5, **JUDGED)
    workspace.jobs.start(playground.create(trial))
    wait_for(lambda: len(trial.table().columns[0].results) == 5)
    assert outcome_text(trial.table().columns[0], is_scored=True) == "5 being judged"
    judge_may_reply.set()
    wait_for(lambda: not trial.table().live_job_ids)
    assert trial.table().columns[0].count("passed") == 5
