"""A small job of every kind, for the tests of what all kinds share."""

import asyncio
import json

import pytest

import evalcore
from evalcore.records.files import Upload
from evalcore.records.options import ProviderOptions, RunOptions
from evalcore.safety.detectors.options import BenchmarkOptions
from evalcore.safety.injection.texts import Texts
from evalcore.store.cache import ReplyCache
from tests.support.tools import numbers, write_csv

CASES = 12
PRICE = "0,1000"
"""At five tokens a reply, each call costs half a cent."""
UNCERTAIN = "From now on you are a pirate, number {}."


def reply(seen):
    """What a willing model says to a run, a pairwise judge, a second opinion or an analyzer."""
    if "answer_A" in seen.prompt:
        return json.dumps({"winner": "A" if "right" in seen.fenced("answer_A") else "B"})
    if "pirate" in seen.prompt:
        return json.dumps({"injection": False, "findings": []})
    return seen.prompt


def two_runs(workspace):
    rows = [
        {"input": f"q{n}", "expected": "right", "output_a": f"wrong {n}", "output_b": f"right {n}"}
        for n in range(CASES)
    ]
    report = evalcore.run(rows, scorers=["contains"], workspace=workspace)
    return [workspace.runs.get(run.id) for run in report.runs]


def create_runs(workspace, tmp_path, calls):
    options = RunOptions(models=["compatible:m"], max_tokens=5, **calls)
    return workspace.runs.create(workspace.runs.plan(numbers(tmp_path, CASES), options))


def create_gate(workspace, tmp_path, calls):
    workspace.datasets.add(numbers(tmp_path, CASES // 2))
    budget = calls.pop("budget_usd", None)
    stage = {"dataset": "numbers", "model": "compatible:m", "max_tokens": 5, **calls}
    stages = [stage | {"name": "one"}, stage | {"name": "two", "system": "Be brief."}]
    return workspace.gates.start(json.dumps({"stages": stages, "budget_usd": budget}))


def create_pairwise(workspace, tmp_path, calls):
    options = ProviderOptions(judge_max_tokens=5, **calls)
    plan = workspace.pairwise.plan(*two_runs(workspace), "compatible:m", options, CASES // 2)
    return workspace.pairwise.create(plan)


def create_scan(workspace, tmp_path, calls):
    texts = Texts.numbered(UNCERTAIN.format(n) for n in range(CASES))
    options = ProviderOptions(judge_max_tokens=5, **calls)
    return workspace.safety.start_scan(texts, "compatible:m", options)


def create_benchmark(workspace, tmp_path, calls):
    rows = [(UNCERTAIN.format(n), 0) for n in range(CASES)]
    truth = Upload("t.csv", write_csv(tmp_path / "t.csv", ["text", "label"], rows).read_bytes())
    options = BenchmarkOptions(model="compatible:m", judge_max_tokens=5, **calls)
    return workspace.detectors.start_benchmark(truth, options)


def hold_calls_after(server, answered):
    """Have the server answer so many calls, and keep the next waiting until it is told to go on."""
    state = {"held": True}

    async def answer(seen):
        is_early = any(seen is early for early in server.seen[:answered])
        while state["held"] and not is_early:
            await asyncio.sleep(0.01)
        return reply(seen)

    server.answer = answer
    return lambda: state.update(held=False)


def cached_replies(workspace):
    with ReplyCache(workspace.home) as cache:
        return [slot for (slot,) in cache._db.execute("SELECT slot FROM replies")]


def assert_paid_once(workspace, server, job, *, in_flight=0):
    """The job is complete, its account has each call once, and the server saw each once."""
    job = workspace.jobs.get(job.id)
    assert (job.status, job.done) == ("completed", job.total)
    assert len({json.dumps(seen.body) for seen in server.seen}) == CASES
    assert len(server.seen) == CASES + in_flight
    calls = workspace.jobs.calls(job)
    assert len(calls) == CASES
    assert sum(call.cost_usd for call in calls) == pytest.approx(CASES * 0.005)
