"""What a stage will call and cost, with the judge that compares it with its baseline."""

from functools import partial

from evalcore.gates.judging import StageJudging
from evalcore.gates.plan import ReadyStage
from evalcore.jobs.planning.cost_estimate import SAMPLED_CASES, CallCounter, estimate, evenly_spread
from evalcore.jobs.planning.plan import Plan
from evalcore.jobs.planning.prompts import shared_prompts
from evalcore.records.datasets import Case
from evalcore.records.estimates import CostEstimate, assumed_tokens
from evalcore.records.models import Model
from evalcore.records.results import Answer
from evalcore.records.runs import Run
from evalcore.scorers.judges.pairwise import PairwiseJudge

_FILLER_TOKEN = "word"


def stage_estimate(ready: ReadyStage) -> CostEstimate:
    """Estimate the calls and the cost of a stage, without making a call."""
    if ready.judging is None or ready.baseline is None:
        return estimate(ready.plan)
    count_judge = partial(_count_judge, ready.plan, ready.baseline, ready.judging)
    return estimate(ready.plan, other_models=[ready.judging.judge], count_others=count_judge)


def _count_judge(plan: Plan, baseline: Run, judging: StageJudging, counter: CallCounter) -> None:
    """Count two calls for each pair of answers that differ, or that may."""
    store, model, drawn = plan.store, plan.specs[0].model, plan.positions(plan.specs[0])
    size = len(drawn)
    cases = list(plan.cases_at([drawn[index] for index in evenly_spread(size, SAMPLED_CASES)]))
    keys = {case.key for case in cases}
    in_baseline = {
        case.key: case
        for case in store.datasets.cases(baseline.dataset, outputs=False)
        if case.key in keys
    }
    results = store.results.at(baseline, [case.position for case in in_baseline.values()])

    judge = PairwiseJudge(judging.judge, judging.asked.criteria, baseline.dataset)
    prompts = shared_prompts([baseline.spec.model, model], baseline.dataset)
    weight = min(judging.asked.sample or size, size) / len(cases)
    unseen_tokens = 0 if model.source == "recorded" else model.max_tokens or 0
    for case in cases:
        shown = in_baseline.get(case.key)
        if shown is None or shown.position not in results:
            continue
        theirs, ours = results[shown.position][0].answer, Answer(output=_output(model, case))
        if None not in (theirs.output, ours.output) and theirs.output != ours.output:
            request = judge.request(shown, prompts.task(shown), theirs, ours)
            counter.count("judge", judging.judge, request, 2 * weight, unseen_tokens)


def _output(model: Model, case: Case) -> str | None:
    """Return a recorded answer, or a text as long as a new one is assumed to be."""
    if model.source != "recorded":
        return _FILLER_TOKEN * assumed_tokens(model.max_tokens)
    return next((sample.output for sample in case.recorded(model.name)), None)
