"""A pairwise judge that stops once certain does so where its verdict says that it did."""

import asyncio
import random

import pytest

import evalcore
from tests.support.pairwise import open_ended, prefers
from tests.support.server import error

PAIRS = 120


@pytest.fixture
def ask(server):
    server.answer = prefers("good")

    def compare(**options):
        server.seen.clear()
        return evalcore.compare("1", "2", judge="compatible:j", base_url=server.url, **options)

    return compare


def assert_agrees_with_job(workspace, comparison):
    job = workspace.jobs.all("pairwise")[0]
    result = comparison.preference
    assert (comparison.winner, comparison.method, result.stopped_early) == ("b", "betting", True)
    assert job.status == "completed"
    assert f"certain after {result.pairs} of" in job.reason


@pytest.mark.filterwarnings("ignore:Same input")
@pytest.mark.parametrize("seed", range(3))
def test_job_and_verdict_agree_with_repeats_failures_and_replies_out_of_order(
    workspace, ask, server, seed
):
    chance = random.Random(seed)
    rows = []
    for number in range(PAIRS):
        a, b = chance.choices([("poor", "good"), ("good", "poor"), ("ok", "ok")], [8, 1, 1])[0]
        # Some questions come up again, with the same answers, exchanged ones, or others.
        question, wording = chance.randrange(90), chance.randrange(2)
        row = {"id": number, "input": f"q{question}"}
        rows.append(row | {"output_a": f"{a} {wording}", "output_b": f"{b} {wording}"})
    evalcore.run(rows, scorers=["none"])
    judge = prefers("good")

    async def unreliable(seen):
        await asyncio.sleep(chance.random() / 100)
        return error(400) if seen.fenced("task")[-1] in "37" else judge(seen)

    server.answer = unreliable
    first = ask(stop_early=True).preference
    (job,) = workspace.jobs.all("pairwise")
    assert (first.stopped_early, first.winner, job.status) == (True, "b", "incomplete")
    assert job.done <= 1.1 * (first.pairs + first.unscored) + 4

    server.answer = judge
    assert_agrees_with_job(workspace, ask(stop_early=True))


def test_few_calls_are_wasted_and_the_rest_is_covered_without_paying_twice(workspace, ask, server):
    open_ended(workspace, "bbbat" * (PAIRS // 5))
    stopped = ask(stop_early=True)
    assert_agrees_with_job(workspace, stopped)
    calls = len(server.seen)
    assert calls <= 2 * (1.1 * stopped.paired_cases + 1) < 2 * PAIRS

    assert (ask(stop_early=True), server.seen) == (stopped, [])
    assert ask(judge_sample=5).method == "betting"
    whole = ask()
    assert (whole.method, whole.paired_cases) == ("padded t", PAIRS)
    assert calls + len(server.seen) == 2 * PAIRS
    assert (ask(stop_early=True), server.seen) == (whole, [])


def test_a_judge_that_its_budget_stopped_resumes_to_the_same_stop(workspace, ask, cli):
    open_ended(workspace, "bbbat" * (PAIRS // 5))
    with pytest.warns(UserWarning, match="budget"):
        ask(stop_early=True, price="0,1000", judge_max_tokens=5, budget_usd=0.061)
    (job,) = workspace.jobs.all("pairwise")
    assert cli("jobs", job.id, "--resume", "--budget-usd", 5).code == 0
    assert_agrees_with_job(workspace, evalcore.compare("1", "2"))


def test_the_votes_of_an_earlier_sample_can_settle_it(workspace, ask, server):
    open_ended(workspace, "b" * PAIRS)
    ask(judge_sample=20)
    assert_agrees_with_job(workspace, ask(stop_early=True))
    assert not server.seen


def test_without_a_winner_it_sees_every_pair(workspace, ask):
    open_ended(workspace, "ab" * 15)
    found = ask(stop_early=True)
    assert (found.winner, found.paired_cases, found.method) == (None, 30, "betting")
