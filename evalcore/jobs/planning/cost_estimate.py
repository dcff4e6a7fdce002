"""What a command will call and cost, worked out without making a call."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from evalcore.guard.caller import cache_key
from evalcore.guard.charges import request_size, worst_case
from evalcore.jobs.planning.plan import Plan
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.records.calls import Amount, Limit, Request
from evalcore.records.datasets import Case
from evalcore.records.estimates import CostEstimate, assumed_tokens
from evalcore.records.models import Model
from evalcore.records.runs import RunSpec
from evalcore.records.thinking import split_thinking
from evalcore.scorers.grader import Grader
from evalcore.store.cache import ReplyCache

_SAMPLED_CASES = 200
_SAMPLED_REPEATS = 5
_BYTES_A_TOKEN = 4


@dataclass
class _Totals:
    """The calls of a whole command and their cost, scaled up from a sample."""

    calls: Counter[str] = field(default_factory=Counter)
    """By operation."""
    cached_calls: float = 0.0
    likely_usd: float = 0.0
    most_usd: float = 0.0


def estimate(plan: Plan) -> CostEstimate:
    """The calls and cost of a plan, from at most 200 evenly spread cases and five of their repeats."""
    policy = plan.specs[0].calls
    totals = _Totals()
    if plan.models:
        with ReplyCache(plan.store.home) as cache:
            totals = _SampledRequests(plan, cache).add_up()
    with plan.store.ledger() as ledger:
        month_left = plan.store.documents.settings().monthly.after(ledger.used())
    calls, cached_calls = round(totals.calls.total()), round(totals.cached_calls)
    is_priced = all(model.price or not model.paid for model in plan.models)
    caps = [model.max_tokens for model in plan.models if model.max_tokens]
    return CostEstimate(
        cases=plan.dataset.size,
        models=tuple(spec.model.label for spec in plan.specs),
        calls=calls,
        judge_calls=round(totals.calls["judge"]),
        cached_calls=cached_calls,
        cost_usd=totals.likely_usd if is_priced else None,
        max_cost_usd=totals.most_usd if is_priced else None,
        max_tokens=max(caps, default=None),
        budget=policy.budget,
        month_left=month_left,
        calls_at_once=_calls_at_once(plan, month_left, calls - cached_calls),
    )


def _calls_at_once(plan: Plan, month_left: Limit, calls: int) -> int | None:
    """How many worst cases fit in the budgets, if that is fewer than would be in flight."""
    policy = plan.specs[0].calls
    room = policy.budget.left(Amount()).at_most(month_left.left(Amount()))
    wanted = min(policy.concurrency, calls)
    fitting = [worst_case(m, 0).times_within(room, wanted) for m in plan.models if m.paid]
    fewest = min(fitting, default=wanted)
    return fewest if fewest < wanted else None


def _evenly_spread(size: int, most: int) -> list[int]:
    return sorted({at * size // most for at in range(most)})


class _SampledRequests:
    """The requests of a few cases, each weighted by how many it stands for."""

    def __init__(self, plan: Plan, cache: ReplyCache) -> None:
        self._plan = plan
        self._cache = cache
        self._reuse_before = None if plan.specs[0].calls.no_cache else time.time()
        self._totals = _Totals()
        self._positions = _evenly_spread(plan.dataset.size, _SAMPLED_CASES)
        if plan.unstored_cases:
            self._cases = [plan.unstored_cases[position] for position in self._positions]
        else:
            self._cases = plan.store.datasets.at(plan.dataset, self._positions)
        self._covers_everything = plan.dataset.size <= _SAMPLED_CASES and all(
            spec.repeats <= _SAMPLED_REPEATS for spec in plan.specs
        )

    def add_up(self) -> _Totals:
        """Go through the requests of every run and of the judge."""
        plan, scoring = self._plan, self._plan.specs[0].scoring
        # The rules matter here only if they decide which answers are judged.
        rules = tuple(scoring.rules) if scoring.judge_unscored else ()
        grader = Grader(scoring.replace(scorers=rules), plan.dataset, plan.cases, {})
        already_judged: set[str] = set()
        judged_cases = scoring.judge_sample or plan.dataset.size
        asked_cases = plan.dataset.size if scoring.scorers else judged_cases
        for spec in plan.specs:
            prompts = PromptBuilder(spec.model, plan.dataset)
            share = spec.repeats / min(spec.repeats, _SAMPLED_REPEATS) / len(self._cases)
            filler = "x" * assumed_tokens(spec.model.max_tokens) * _BYTES_A_TOKEN
            for case, output in self._outputs(spec, prompts, asked_cases * share):
                if scoring.judge is None:
                    continue
                unseen_tokens = (spec.model.max_tokens or 0) if output is None else 0
                for request in grader.judge_requests(case, prompts.task(case), output, filler):
                    key = cache_key(scoring.judge, request)
                    if output is None or key not in already_judged:
                        weight = judged_cases * share
                        self._count("judge", scoring.judge, request, weight, unseen_tokens)
                    already_judged.add(key)
        return self._totals

    def _outputs(
        self, spec: RunSpec, prompts: PromptBuilder, weight: float
    ) -> Iterator[tuple[Case, str | None]]:
        """Each sampled output, or None for one that has yet to be generated. Those are counted."""
        store = self._plan.store
        stored = {}
        if spec.outputs_from:
            stored = store.results.at(store.runs.get(spec.outputs_from), self._positions)
        copies: Counter[str] = Counter()
        spread = _evenly_spread(spec.repeats, _SAMPLED_REPEATS)
        for turn, case in enumerate(self._cases):
            # Each case samples other repeats, so that every repeat is represented.
            repeats = [(repeat + turn) % spec.repeats for repeat in spread]
            if spec.outputs_from:
                for result in stored.get(case.position, ()):
                    if result.repeat in repeats and result.answer.output is not None:
                        yield case.with_columns(result.answer.columns), result.answer.output
            elif spec.model.source == "recorded":
                for repeat, sample in enumerate(case.recorded(spec.model.name)):
                    if repeat in repeats and sample.output is not None:
                        output, _ = split_thinking(sample.output)
                        yield case.with_columns(dict(sample.columns)), output
            elif prompts.has_question(case):
                question = prompts.task(case).transcript.strip().lower()
                for repeat in repeats:
                    request = prompts.request(case, repeat, copies[question])
                    cached = self._count("generate", spec.model, request, weight)
                    yield case, None if cached is None else split_thinking(cached)[0]
                copies[question] += 1

    def _count(
        self, operation: str, model: Model, request: Request, weight: float, unseen_tokens: int = 0
    ) -> str | None:
        """Count a call whose prompt may be `unseen_tokens` longer, and return any cached reply."""
        reply = None
        if model.paid:
            reply = self._cache.get(cache_key(model, request), "", self._reuse_before)
        totals = self._totals
        totals.calls.update({operation: weight})
        if reply:
            totals.cached_calls += weight
        if model.price:
            size = request_size(request)
            if reply is None:
                output_tokens = assumed_tokens(model.max_tokens)
                totals.likely_usd += weight * model.price.cost(
                    size // _BYTES_A_TOKEN, output_tokens
                )
            # A sample cannot vouch for the rest of the cache.
            if reply is None or not self._covers_everything:
                totals.most_usd += weight * worst_case(model, size + unseen_tokens).usd
        return reply.text if reply else None
