"""What a command will call and cost, worked out without making a call."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from evalcore.guard.caller import cache_key, trial_key
from evalcore.guard.charges import request_size, worst_case
from evalcore.jobs.planning.plan import Plan
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.jobs.planning.stored_answers import stored_results
from evalcore.jobs.planning.stored_verdicts import positions_to_judge
from evalcore.jobs.planning.trial_replies import trial_replies
from evalcore.records.calls import Amount, CallPolicy, Reply, Request
from evalcore.records.datasets import Case
from evalcore.records.estimates import CostEstimate, assumed_tokens
from evalcore.records.models import Model
from evalcore.records.output_calls import split_reply
from evalcore.records.runs import RunSpec
from evalcore.records.thinking import split_thinking
from evalcore.records.tool_calls import with_calls
from evalcore.scorers.grader import Grader
from evalcore.store import Store
from evalcore.store.cache import ReplyCache
from evalcore.store.samples import judged_positions

SAMPLED_CASES = 200
_SAMPLED_REPEATS = 5
_BYTES_A_TOKEN = 4


class CallCounter:
    """Adds up the calls of a whole command and their cost, from a sample of its requests."""

    def __init__(
        self, store: Store, cache: ReplyCache, policy: CallPolicy, *, is_exhaustive: bool
    ) -> None:
        """`is_exhaustive` says that the sample holds every request."""
        self._store = store
        self._cache = cache
        self._policy = policy
        self._is_exhaustive = is_exhaustive
        self._reuse_before = None if policy.no_cache else time.time()
        self._calls: Counter[str] = Counter()
        self._cached_calls = 0.0
        self._reused_calls = 0.0
        self._endpoint_calls = 0.0
        self.known_replies: Mapping[str, Reply] = {}
        """The playground's replies, by key, if the calls that are being counted may reuse them."""
        self._likely_usd = 0.0
        self._most_usd = 0.0
        self._worst_cases: set[Amount] = set()
        """What the budgets must reserve for each call that the cache does not answer."""

    def count(
        self, operation: str, model: Model, request: Request, weight: float, unseen_tokens: int = 0
    ) -> str | None:
        """Count a call whose prompt may be `unseen_tokens` longer, and return any cached reply."""
        self._calls.update({operation: weight})
        if model.endpoint:  # It is always asked, and no token cap bounds its cost.
            self._endpoint_calls += weight
            return None
        if self.known_replies and (known := self.known_replies.get(trial_key(model, request))):
            self._cached_calls += weight
            self._reused_calls += weight
            return known.text
        reply = None
        if model.paid:
            reply = self._cache.get(cache_key(model, request), "", self._reuse_before)
        if reply:
            self._cached_calls += weight
        size = request_size(request)
        if model.paid and reply is None:
            self._worst_cases.add(worst_case(model, size))
        if model.price:
            if reply is None:
                output_tokens = assumed_tokens(model.max_tokens)
                self._likely_usd += weight * model.price.cost(size // _BYTES_A_TOKEN, output_tokens)
            # A sample cannot vouch for the rest of the cache.
            if reply is None or not self._is_exhaustive:
                self._most_usd += weight * worst_case(model, size + unseen_tokens).usd
        return reply.text if reply else None

    def estimate(
        self, called: Sequence[Model], *, cases: int, labels: Iterable[str]
    ) -> CostEstimate:
        """Return the totals so far, beside what the budgets allow the `called` models."""
        with self._store.ledger() as ledger:
            month_left = self._store.documents.settings().monthly.after(ledger.used())
        calls, cached_calls = round(self._calls.total()), round(self._cached_calls)
        others = [model for model in called if not model.endpoint]
        are_others_priced = all(model.price or not model.paid for model in others)
        is_priced = are_others_priced and not self._endpoint_calls
        caps = [model.max_tokens for model in called if model.max_tokens]
        room = self._policy.budget.left(Amount()).at_most(month_left.left(Amount()))
        return CostEstimate(
            cases=cases,
            models=tuple(labels),
            calls=calls,
            judge_calls=round(self._calls["judge"]),
            cached_calls=cached_calls,
            reused_calls=round(self._reused_calls),
            cost_usd=self._likely_usd if is_priced else None,
            max_cost_usd=self._most_usd if is_priced else None,
            max_tokens=max(caps, default=None),
            budget=self._policy.budget,
            month_left=month_left,
            calls_at_once=self._calls_at_once(others, room, calls - cached_calls),
            longest_call_fits=all(worst.within(room) for worst in self._worst_cases),
            endpoint_calls=round(self._endpoint_calls),
            other_cost_usd=self._likely_usd if are_others_priced and self._endpoint_calls else None,
            has_paid_calls=any(model.paid for model in called),
        )

    def _calls_at_once(self, called: Sequence[Model], room: Amount, calls: int) -> int | None:
        """How many worst cases fit in the budgets, if that is fewer than would be in flight.

        It goes by the longest call. While any call fits, the work can start, so it is at least 1.
        """
        wanted = min(self._policy.concurrency, calls)
        fitting = [worst_case(m, 0).times_within(room, wanted) for m in called if m.paid]
        fewest = min(fitting, default=wanted)
        with_prompts = [worst.times_within(room, wanted) for worst in self._worst_cases]
        if any(with_prompts):
            fewest = min(fewest, max(1, min(with_prompts)))
        elif with_prompts:
            fewest = 0
        return fewest if fewest < wanted else None


def estimate(
    plan: Plan,
    *,
    other_models: Sequence[Model] = (),
    count_others: Callable[[CallCounter], None] | None = None,
) -> CostEstimate:
    """The calls and cost of a plan, from at most 200 evenly spread cases and five of their repeats.

    `count_others` adds the calls to `other_models` that will follow under the same budget.
    """
    cases = max(spec.limit or plan.dataset.size for spec in plan.specs)
    is_exhaustive = cases <= SAMPLED_CASES and all(
        spec.repeats <= _SAMPLED_REPEATS for spec in plan.specs
    )
    with ReplyCache(plan.store.home) as cache:
        counter = CallCounter(plan.store, cache, plan.specs[0].calls, is_exhaustive=is_exhaustive)
        if any(spec.verdicts_from for spec in plan.specs):
            for spec in plan.specs:
                if spec.verdicts_from and (
                    positions := positions_to_judge(
                        plan.store, spec, plan.dataset, plan.positions(spec)
                    )
                ):
                    SampledRequests(replace(plan, specs=[spec]), counter, positions).add_up()
        elif plan.models:
            for limit in dict.fromkeys(spec.limit for spec in plan.specs):
                specs = [spec for spec in plan.specs if spec.limit == limit]
                drawn = plan.positions(specs[0])
                of_limit = replace(plan, specs=specs)
                if specs[0].reuses_trials:
                    judged = None
                    if specs[0].scoring.judge_sample:
                        judged = judged_positions(plan.store.datasets, of_limit.runs()[0])
                    count_with_trials(of_limit, counter, drawn, judged)
                else:
                    SampledRequests(of_limit, counter, drawn).add_up()
        if count_others:
            count_others(counter)
    labels = [spec.model.label for spec in plan.specs]
    return counter.estimate([*plan.models, *other_models], cases=cases, labels=labels)


def count_with_trials(
    plan: Plan, counter: CallCounter, positions: Sequence[int], judged: set[int] | None
) -> None:
    """Count the calls of runs that reuse the playground's replies.

    A sample would miss the few cases that were tried, so those are counted apart from the others.
    `judged` holds the positions of the judge's sample, if it has one.
    """
    counter.known_replies = trial_replies(plan.store, plan.specs[0], plan.dataset)
    tried = plan.store.playground.positions(plan.dataset)
    groups: dict[tuple[bool, bool], list[int]] = defaultdict(list)
    for position in positions:
        groups[position in tried, judged is None or position in judged].append(position)
    for (_, is_judged), group in groups.items():
        SampledRequests(plan, counter, group).add_up(len(group) if is_judged else 0)
    counter.known_replies = {}


def filler_for(model: Model) -> str:
    """Return a text as long as the answer that an estimate assumes, to stand in for one."""
    return "x" * assumed_tokens(model.max_tokens) * _BYTES_A_TOKEN


def evenly_spread(size: int, most: int) -> list[int]:
    """Return at most `most` of the numbers below `size`, at even distances."""
    return sorted({at * size // most for at in range(most)})


class SampledRequests:
    """The requests of a few cases, each weighted by how many it stands for."""

    def __init__(
        self,
        plan: Plan,
        counter: CallCounter,
        among: Sequence[int],
        *,
        awaits_answers: bool = False,
    ) -> None:
        """`among` holds the positions of the cases that need a call.

        `awaits_answers` says that a run which is scored again will first get the answers it lacks.
        """
        self._plan = plan
        self._counter = counter
        self._awaits_answers = awaits_answers
        self._size = len(among)
        self._positions = [among[index] for index in evenly_spread(len(among), SAMPLED_CASES)]
        self._cases = list(plan.cases_at(self._positions))

    def add_up(self, judged_cases: int | None = None) -> None:
        """Go through the requests of every run and of the judge.

        `judged_cases` is how many of the cases the judge sees, if not as many as its sample holds.
        """
        plan, scoring = self._plan, self._plan.specs[0].scoring
        # The rules matter here only if they decide which answers are judged.
        rules = tuple(scoring.rules) if scoring.judge_unscored else ()
        grader = Grader(scoring.replace(scorers=rules), plan.dataset, plan.cases, {})
        already_judged: set[str] = set()
        if judged_cases is None:
            judged_cases = min(scoring.judge_sample or self._size, self._size)
        asked_cases = self._size if scoring.scorers else judged_cases
        for spec in plan.specs:
            prompts = PromptBuilder(spec.model, plan.dataset)
            share = spec.repeats / min(spec.repeats, _SAMPLED_REPEATS) / len(self._cases)
            filler = filler_for(spec.model)
            for case, output in self._outputs(spec, prompts, asked_cases * share):
                if scoring.judge is None:
                    continue
                unseen_tokens = (spec.model.max_tokens or 0) if output is None else 0
                for request in grader.judge_requests(case, prompts.task(case), output, filler):
                    key = cache_key(scoring.judge, request)
                    if output is None or key not in already_judged:
                        weight = judged_cases * share
                        self._counter.count("judge", scoring.judge, request, weight, unseen_tokens)
                    already_judged.add(key)

    def _outputs(
        self, spec: RunSpec, prompts: PromptBuilder, weight: float
    ) -> Iterator[tuple[Case, str | None]]:
        """Each sampled output, or None for one that has yet to be generated. Those are counted."""
        store = self._plan.store
        stored = {}
        if spec.outputs_from:
            source = store.runs.get(spec.outputs_from)
            stored = stored_results(store, source, self._plan.dataset, self._positions)
        copies: Counter[str] = Counter()
        exact_copies = {}
        if spec.reuses_trials:  # Only the very request that a trial has made finds its reply.
            exact_copies = store.playground.copy_numbers(
                spec.model, self._plan.dataset, self._positions
            )
        spread = evenly_spread(spec.repeats, _SAMPLED_REPEATS)
        for turn, case in enumerate(self._cases):
            # Each case samples other repeats, so that every repeat is represented.
            repeats = [(repeat + turn) % spec.repeats for repeat in spread]
            is_awaited = self._awaits_answers and case.position not in stored
            if spec.outputs_from and is_awaited and spec.model.source != "recorded":
                yield from ((case, None) for _ in repeats)
            elif spec.outputs_from and not is_awaited:
                for result in stored.get(case.position, ()):
                    if result.repeat in repeats and result.answer.output is not None:
                        yield case.with_columns(result.answer.columns), result.answer.output
            elif spec.model.source == "recorded":
                for repeat, sample in enumerate(case.recorded(spec.model.name)):
                    if repeat in repeats and sample.output is not None:
                        words, _, calls = split_reply(sample.output)
                        output = with_calls(words, calls)
                        yield case.with_columns(dict(sample.columns)), output
            elif prompts.has_question(case):
                question = prompts.task(case).transcript.strip().lower()
                copy = exact_copies.get(case.position, copies[question])
                for repeat in repeats:
                    request = prompts.request(case, repeat, copy)
                    cached = self._counter.count("generate", spec.model, request, weight)
                    yield case, None if cached is None else split_thinking(cached)[0]
                copies[question] += 1
