"""What pairwise judges will call and cost, worked out without making a call."""

from collections.abc import Sequence

from evalcore.jobs.pairwise.plan import PairwisePlan
from evalcore.jobs.planning.cost_estimate import SAMPLED_CASES, CallCounter, evenly_spread
from evalcore.records.estimates import CostEstimate
from evalcore.scorers.judges.pairwise import PairwiseJudge
from evalcore.store.cache import ReplyCache


def estimate_pairwise(plans: Sequence[PairwisePlan]) -> CostEstimate:
    """The calls and cost of plans that share the first one's budget, from at most 200 pairs of each."""
    store = plans[0].queue.pairing.store
    is_exhaustive = all(len(plan.to_ask) <= SAMPLED_CASES for plan in plans)
    with ReplyCache(store.home) as cache:
        counter = CallCounter(store, cache, plans[0].policy, is_exhaustive=is_exhaustive)
        for plan in plans:
            if plan.to_ask:
                _count_calls(plan, counter)
    estimate = counter.estimate(
        [plan.judge for plan in plans],
        cases=sum(len(plan.queue.drawn) for plan in plans),
        labels=dict.fromkeys(plan.rater for plan in plans),
    )
    return estimate.replace(judge_calls=estimate.calls)


def _count_calls(plan: PairwisePlan, counter: CallCounter) -> None:
    judge = PairwiseJudge(plan.judge, plan.spec.criteria, plan.queue.pairing.a.dataset)
    sampled = [plan.to_ask[at] for at in evenly_spread(len(plan.to_ask), SAMPLED_CASES)]
    weight = len(plan.to_ask) / len(sampled)
    for chunk in plan.queue.read(sampled):
        for item in chunk:
            for first, second in ((item.answer_a, item.answer_b), (item.answer_b, item.answer_a)):
                request = judge.request(item.case, item.question, first, second)
                counter.count("pairwise", plan.judge, request, weight)
