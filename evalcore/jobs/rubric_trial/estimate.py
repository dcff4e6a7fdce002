"""What a trial will call and cost, worked out without making a call."""

from evalcore.jobs.label_judge import LabelJudge, read_labelled
from evalcore.jobs.planning.cost_estimate import SAMPLED_CASES, CallCounter, evenly_spread
from evalcore.jobs.rubric_trial.plan import TrialPlan
from evalcore.records.estimates import CostEstimate
from evalcore.store import Store
from evalcore.store.cache import ReplyCache


def estimate_trial(store: Store, plan: TrialPlan) -> CostEstimate:
    """Return the calls and cost of a plan, from at most 200 of the labels of each pass."""
    pending = [plan.pending(each) for each in plan.passes]
    sampled = [
        [labels[at] for at in evenly_spread(len(labels), SAMPLED_CASES)] if labels else []
        for labels in pending
    ]
    to_read = list({label.key: label for labels in sampled for label in labels}.values())
    items = {item.label.key: item for chunk in read_labelled(store, to_read) for item in chunk}
    with ReplyCache(store.home) as cache:
        counter = CallCounter(store, cache, plan.policy, is_exhaustive=pending == sampled)
        for each, labels, some in zip(plan.passes, pending, sampled, strict=True):
            judge = LabelJudge(each.model, each.rubric)
            for label in some:
                for request in judge.requests(items[label.key]):
                    counter.count("judge", each.model, request, len(labels) / len(some))
    called = [each.model for each, labels in zip(plan.passes, pending, strict=True) if labels]
    names = [model.label for model in plan.judges.models]
    return counter.estimate(called, cases=len(plan.labels), labels=names)
