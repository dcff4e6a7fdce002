"""What a command will call and cost, worked out without a call."""

import time
from collections import Counter

from evalcore.guard.caller import cache_key
from evalcore.guard.charges import request_size, worst_case
from evalcore.records.calls import Amount, Request
from evalcore.records.datasets import Case
from evalcore.records.estimates import ASSUMED_OUTPUT_TOKENS, Estimate
from evalcore.records.models import Model
from evalcore.running.planning import Plan
from evalcore.running.prompts import Prompter
from evalcore.scoring.grader import Grader
from evalcore.store.cache import ReplyCache

_SAMPLE = 200
_BYTES_A_TOKEN = 4


def estimate(plan: Plan) -> Estimate:
    """Scaled up from at most 200 evenly spread cases."""
    first = plan.specs[0]
    totals: Counter[str] = Counter()
    if plan.models:
        size = plan.dataset.size
        positions = sorted({at * size // _SAMPLE for at in range(_SAMPLE)})
        cases = (
            [plan.unstored[p] for p in positions]
            if plan.unstored
            else plan.store.datasets.at(plan.dataset, positions)
        )
        with ReplyCache(plan.store.home) as cache:
            totals = _totals(plan, cases, cache)
    priced = all(model.price or not model.paid for model in plan.models)
    return Estimate(
        cases=plan.dataset.size,
        models=tuple(spec.model.label for spec in plan.specs),
        calls=round(totals["generate"] + totals["judge"]),
        judge_calls=round(totals["judge"]),
        cached_calls=round(totals["cached"]),
        cost_usd=totals["usd"] if priced else None,
        max_cost_usd=totals["most"] if priced else None,
        max_tokens=max((model.max_tokens or 0 for model in plan.models), default=0) or None,
        budget=first.calls.budget,
        can_start=all(
            worst_case(m, 0).within(first.calls.budget.left(Amount()))
            for m in plan.models
            if m.paid
        ),
    )


def _totals(plan: Plan, cases: list[Case], cache: ReplyCache) -> Counter[str]:
    scoring = plan.specs[0].scoring
    grader = Grader(scoring.replace(scorers=()), plan.dataset, plan.cases, {})
    reuse = None if plan.specs[0].calls.no_cache else time.time()
    each = plan.dataset.size / len(cases)
    judged = (scoring.judge_sample or plan.dataset.size) / len(cases)
    totals: Counter[str] = Counter()

    def add(operation: str, model: Model, request: Request, weight: float) -> str | None:
        reply = cache.get(cache_key(model, request), "", reuse) if model.connection else None
        amounts = {operation: 1.0, "cached": float(reply is not None)}
        if model.price and reply is None:
            size = request_size(request)
            output = min(ASSUMED_OUTPUT_TOKENS, model.max_tokens or ASSUMED_OUTPUT_TOKENS)
            amounts["usd"] = model.price.cost(size // _BYTES_A_TOKEN, output)
            amounts["most"] = worst_case(model, size).usd
        totals.update({name: amount * weight for name, amount in amounts.items()})
        return reply.text if reply else None

    for spec in plan.specs:
        prompter = Prompter(spec.model, plan.dataset)
        for case in cases:
            output = case.outputs.get(spec.model.name) if spec.model.source == "recorded" else None
            if spec.model.source != "recorded" and not spec.outputs_from:
                if not prompter.has_question(case):
                    continue
                weight = (each if scoring.scorers else judged) * spec.repeats
                output = add("generate", spec.model, prompter.request(case, 0), weight)
            if scoring.judge:
                output = "x" * ASSUMED_OUTPUT_TOKENS * _BYTES_A_TOKEN if output is None else output
                for request in grader.judge_requests(case, prompter.task(case), output):
                    add("judge", scoring.judge, request, judged * spec.repeats)
    return totals
