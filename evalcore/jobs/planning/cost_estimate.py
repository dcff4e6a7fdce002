"""What a command will call and cost, worked out without a call."""

import time
from collections import Counter
from collections.abc import Iterator

from evalcore.guard.caller import cache_key
from evalcore.guard.charges import request_size, worst_case
from evalcore.jobs.planning.plan import Plan
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.records.calls import Amount, Request
from evalcore.records.datasets import Case
from evalcore.records.estimates import CostEstimate, assumed_tokens
from evalcore.records.models import Model
from evalcore.records.runs import RunSpec
from evalcore.records.thinking import split_thinking
from evalcore.scorers.grader import Grader
from evalcore.store.cache import ReplyCache
from evalcore.store.ledger import Ledger

_CASES, _REPEATS = 200, 5
_BYTES_A_TOKEN = 4


def estimate(plan: Plan) -> CostEstimate:
    """Scaled up from at most 200 evenly spread cases, and five of their repeats."""
    policy, monthly = plan.specs[0].calls, plan.store.documents.settings().monthly
    totals: Counter[str] = Counter()
    if plan.models:
        with ReplyCache(plan.store.home) as cache:
            totals = _Sample(plan, cache).totals()
    with Ledger(plan.store.home) as ledger:
        month_left = monthly.after(ledger.used())
    room = Amount(*map(min, policy.budget.left(Amount()), month_left.left(Amount())))
    calls, cached = round(totals["generate"] + totals["judge"]), round(totals["cached"])
    wanted = min(policy.concurrency, calls - cached)
    fitting = [worst_case(m, 0).times_within(room, wanted) for m in plan.models if m.paid]
    priced = all(model.price or not model.paid for model in plan.models)
    return CostEstimate(
        cases=plan.dataset.size,
        models=tuple(spec.model.label for spec in plan.specs),
        calls=calls,
        judge_calls=round(totals["judge"]),
        cached_calls=cached,
        cost_usd=totals["usd"] if priced else None,
        max_cost_usd=totals["most"] if priced else None,
        max_tokens=max((model.max_tokens or 0 for model in plan.models), default=0) or None,
        budget=policy.budget,
        month_left=month_left,
        calls_at_once=min((n for n in fitting if n < wanted), default=None),
    )


def _spread(size: int, most: int) -> list[int]:
    return sorted({at * size // most for at in range(most)})


class _Sample:
    """The requests of a few cases, each weighted by how many it stands for."""

    def __init__(self, plan: Plan, cache: ReplyCache) -> None:
        self._plan, self._cache = plan, cache
        self._reuse = None if plan.specs[0].calls.no_cache else time.time()
        self._totals: Counter[str] = Counter()
        size = plan.dataset.size
        self._positions = _spread(size, _CASES)
        self._cases = (
            [plan.unstored[p] for p in self._positions]
            if plan.unstored
            else plan.store.datasets.at(plan.dataset, self._positions)
        )
        self._whole = size <= _CASES and all(spec.repeats <= _REPEATS for spec in plan.specs)

    def totals(self) -> Counter[str]:
        """Calls by operation, those that are `cached`, and the likely `usd` and the `most`."""
        plan, scoring = self._plan, self._plan.specs[0].scoring
        # The scorers matter here only if they decide which answers are judged.
        scorers = tuple(scoring.rules) if scoring.judge_unscored else ()
        grader = Grader(scoring.replace(scorers=scorers), plan.dataset, plan.cases, {})
        judged_once: set[str] = set()
        judged = scoring.judge_sample or plan.dataset.size
        asked = plan.dataset.size if scoring.scorers else judged
        for spec in plan.specs:
            prompter = PromptBuilder(spec.model, plan.dataset)
            share = spec.repeats / min(spec.repeats, _REPEATS) / len(self._cases)
            filler = "x" * assumed_tokens(spec.model.max_tokens) * _BYTES_A_TOKEN
            for case, output in self._answers(spec, prompter, asked * share):
                if scoring.judge is None:
                    continue
                unseen = (spec.model.max_tokens or 0) if output is None else 0
                for request in grader.judge_requests(case, prompter.task(case), output, filler):
                    key = cache_key(scoring.judge, request)
                    if output is None or key not in judged_once:
                        self._add("judge", scoring.judge, request, judged * share, unseen)
                    judged_once.add(key)
        return self._totals

    def _answers(
        self, spec: RunSpec, prompter: PromptBuilder, weight: float
    ) -> Iterator[tuple[Case, str | None]]:
        """Each answer, or None for one that has yet to be generated."""
        copies: Counter[str] = Counter()
        source = spec.outputs_from
        stored = self._plan.store.results.at(source, self._positions) if source else {}
        spread = _spread(spec.repeats, _REPEATS)
        for turn, case in enumerate(self._cases):
            repeats = [(repeat + turn) % spec.repeats for repeat in spread]  # Each gets its turn.
            if source:
                for result in stored.get(case.position, ()):
                    if result.repeat in repeats and result.answer.output is not None:
                        yield case, result.answer.output
            elif spec.model.source == "recorded":
                for repeat, sample in enumerate(case.recorded(spec.model.name)):
                    if repeat in repeats and sample.output is not None:
                        yield case, split_thinking(sample.output)[0]
            elif prompter.has_question(case):
                question = prompter.task(case).strip().lower()
                for repeat in repeats:
                    request = prompter.request(case, repeat, copies[question])
                    text = self._add("generate", spec.model, request, weight)
                    yield case, None if text is None else split_thinking(text)[0]
                copies[question] += 1

    def _add(
        self, operation: str, model: Model, request: Request, weight: float, unseen: int = 0
    ) -> str | None:
        """Count a call whose prompt may hold `unseen` more tokens, and return its cached reply."""
        key = cache_key(model, request)
        reply = self._cache.get(key, "", self._reuse) if model.paid else None
        amounts = {operation: 1.0, "cached": float(reply is not None)}
        if model.price:
            size = request_size(request)
            if reply is None:
                output = assumed_tokens(model.max_tokens)
                amounts["usd"] = model.price.cost(size // _BYTES_A_TOKEN, output)
            if reply is None or not self._whole:  # A sample cannot vouch for the rest of the cache.
                amounts["most"] = worst_case(model, size + unseen).usd
        self._totals.update({name: amount * weight for name, amount in amounts.items()})
        return reply.text if reply else None
