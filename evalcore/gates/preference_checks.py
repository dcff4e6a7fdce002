"""Telling whether a stage is about preference, and refusing one that could never get its votes."""

from evalcore.analysis.metrics import PREFERENCE_METRIC, has_scores
from evalcore.analysis.preference import judges_named
from evalcore.datasets.dataset_votes import has_choices
from evalcore.gates.baselines import MIN_BASELINE_COVERAGE
from evalcore.jobs.planning.plan import Plan
from evalcore.records.errors import EvalcoreError
from evalcore.records.gates import Stage
from evalcore.records.runs import Run
from evalcore.records.text import count, find_name, fold, quoted


def asks_for_preference(stage: Stage) -> bool:
    """Return whether a stage names the metric "preference", or a key that only that metric has."""
    if stage.metric and fold(stage.metric) != PREFERENCE_METRIC:
        if stage.rater or stage.criteria:
            raise EvalcoreError(
                f"rater and criteria are for the metric “{PREFERENCE_METRIC}”, not for "
                f"{quoted(stage.metric)}."
            )
        return False
    if stage.metric and not stage.baseline:
        raise EvalcoreError("preference needs a baseline to compare the answers with.")
    return bool(stage.metric or stage.rater or stage.criteria)


def defaults_to_preference(stage: Stage, plan: Plan, baseline: Run) -> bool:
    """Return whether a stage that names no metric has no scores to compare with its baseline's."""
    if stage.metric or stage.max_drop is not None:
        return False
    scoring = plan.specs[0].scoring
    if scoring.judge is None:
        return scoring.is_empty
    if not has_scores(baseline):
        return True
    has_other_grader = stage.scorers or stage.rubric or plan.dataset.has_checks
    return not (has_other_grader or plan.dataset.columns.expected or baseline.spec.scoring.judge)


def require_votable(stage: Stage, plan: Plan, run: Run, baseline: Run, *, has_judge: bool) -> None:
    """Refuse a stage on preference that would pay for answers or votes and then have no verdict."""
    if stage.max_drop is not None:
        raise EvalcoreError("max_drop is about a file's own score. For preference, use margin.")
    has_floor = (stage.min_pass_rate, stage.min_mean_score) != (None, None)
    if has_floor and run.spec.scoring.is_empty:
        raise EvalcoreError(
            "min_pass_rate and min_mean_score need scores, and preference gives none. Add a scorer, "
            "or hold the answers to a rubric in a stage of their own."
        )
    if baseline.live:
        raise EvalcoreError(f"the baseline, run {baseline.id}, is still running.")
    has_texts = run.has_text and baseline.has_text
    if not has_texts and (has_judge or not has_choices(plan.dataset)):
        whose = "the baseline" if run.has_text else "the file"
        raise EvalcoreError(f"{whose} has scores and no answers, so there is nothing to prefer.")
    if has_judge and not baseline.dataset.columns.input:
        raise EvalcoreError(f"{baseline.dataset.name} has no questions, so no judge can be asked.")
    _require_coverage(plan, baseline)
    if not has_judge and run.spec.model.source != "recorded":
        _require_known_rater(stage, plan, baseline)


def _require_coverage(plan: Plan, baseline: Run) -> None:
    store = plan.store
    answered = set(store.results.positions(baseline.results_id))
    answered -= set(store.results.positions(baseline.results_id, "error"))
    cases = store.datasets.cases(baseline.dataset, outputs=False)
    keys = {case.key for case in cases if case.position in answered}
    (spec,) = plan.specs
    size = spec.limit or plan.dataset.size
    covered = sum(case.key in keys for case in plan.drawn_cases(spec))
    if covered < MIN_BASELINE_COVERAGE * size:
        raise EvalcoreError(
            f"the baseline has an answer to only {covered:,} of the "
            f"{count(size, 'case')}, too few to judge by. Make a new baseline."
        )


def _require_known_rater(stage: Stage, plan: Plan, baseline: Run) -> None:
    """Refuse to pay for new answers, if nobody is named who could have voted on them."""
    if not stage.rater:
        raise EvalcoreError(
            "new answers have no votes yet, so name a judge to choose between them and the "
            "baseline's. To go by stored votes all the same, name their rater."
        )
    raters = {vote.rater for vote in plan.store.votes.on_inputs_of(baseline)}
    if not find_name(stage.rater, ["people", *raters]) and not judges_named(stage.rater, raters):
        raise EvalcoreError(
            f"there are no votes by {quoted(stage.rater)} on this dataset. To ask a judge for new "
            "votes, name it as judge."
        )
