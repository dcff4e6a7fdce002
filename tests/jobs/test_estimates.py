"""An estimate, against what the run then does."""

import pytest

import evalcore
from evalcore import EvalcoreError
from evalcore.records.options import RunOptions
from evalcore.reports.sentences.costs import estimate_text
from tests.support.server import verdict
from tests.support.tools import numbers


@pytest.fixture
def paid(server):
    """A call can cost a cent, and costs half a cent."""
    server.answer = lambda seen: (
        verdict() if seen.model == "j" else f"<think>x</think>{seen.prompt}"
    )
    return {
        "models": ["compatible:m"],
        "base_url": server.url,
        "scorers": ["numeric"],
        "price": "0,1000",
        "max_tokens": 10,
    }


def estimate(workspace, data, **options):
    return workspace.runs.estimate(workspace.runs.plan(data, RunOptions.parse(options, "It")))


def test_a_cached_first_repeat_does_not_stand_for_the_others(workspace, paid, tmp_path):
    data = numbers(tmp_path, 6)
    evalcore.run(data, **paid)
    assert estimate_text(estimate(workspace, data, **paid)).endswith("They cost nothing.")
    found = estimate(workspace, data, repeats=4, **paid)
    assert (found.calls, found.cached_calls, found.cost_usd) == (24, 6, pytest.approx(0.18))
    assert "About $0.18 with replies of 10 tokens" in estimate_text(found)
    assert evalcore.run(data, repeats=4, **paid).usage.cached_calls == 6


def test_many_repeats_are_sampled_evenly(workspace, paid, tmp_path):
    evalcore.run(numbers(tmp_path, 8), repeats=5, **paid)
    assert estimate(workspace, numbers(tmp_path, 8), repeats=20, **paid).cached_calls == 40


def test_a_sample_that_is_all_cached_promises_no_free_run(workspace, paid, tmp_path):
    evalcore.run(numbers(tmp_path, 399), **paid)
    found = estimate(workspace, numbers(tmp_path, 400), **paid)
    assert (found.cached_calls, found.max_cost_usd) == (400, pytest.approx(4))
    assert "nothing" not in estimate_text(found)


def test_the_judges_cached_calls_are_foreseen(workspace, paid, server, tmp_path):
    judged = {"judge": "compatible:j", "judge_max_tokens": 10}
    evalcore.run(numbers(tmp_path, 6), **paid, **judged)
    assert estimate(workspace, numbers(tmp_path, 6), **paid, **judged).cached_calls == 12
    options = RunOptions.parse(judged | {"base_url": server.url, "price": "0,1000"}, "It")
    found = workspace.runs.estimate(workspace.runs.plan_rescore(["1"], options))
    assert (found.calls, found.cached_calls, found.max_cost_usd) == (6, 6, 0)


def test_the_most_allows_for_a_judge_that_reads_an_answer_at_its_cap(workspace, paid, tmp_path):
    options = paid | {"price": "0,0", "max_tokens": 50_000, "judge": "compatible:j"}
    found = estimate(workspace, numbers(tmp_path, 1), judge_price="1,0", **options)
    assert found.cost_usd < 0.002 < 0.05 < found.max_cost_usd < 0.06


def test_the_month_counts_when_it_is_the_nearer_limit(workspace, paid, tmp_path):
    workspace.configure(monthly={"usd": 0.08})
    evalcore.run(numbers(tmp_path, 8), **paid)
    data, paid = numbers(tmp_path, 30), paid | {"no_cache": True}
    found = estimate(workspace, data, **paid)
    assert "stops at the $0.04 left of this month's budget" in estimate_text(found)
    assert "only 4 calls at a time" in estimate_text(found)
    assert "stops at $0.02." in estimate_text(estimate(workspace, data, budget_usd=0.02, **paid))
    assert estimate(workspace, data, concurrency=4, **paid).calls_at_once is None
    assert not estimate(workspace, data, **paid | {"max_tokens": 50}).can_start


def test_a_refusal_names_the_monthly_budget(workspace, server, tmp_path):
    workspace.configure(monthly={"usd": 5})
    workspace.models.connect("paid", "compatible", server.url, key="sk-test-key")
    with pytest.raises(EvalcoreError, match="the monthly budget in dollars cannot be kept"):
        estimate(workspace, numbers(tmp_path, 1), models=["paid:m"])
