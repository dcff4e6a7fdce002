"""Finding the runs that a variant already has, so that a baseline is not asked a second time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from evalcore.jobs.planning.plan import Plan
from evalcore.records.models import Model
from evalcore.records.results import PYTHON
from evalcore.records.runs import Run, RunSpec
from evalcore.records.scoring import Scoring

Use = Literal["whole", "answers", "unfinished"]
_BEST_FIRST: tuple[Use, ...] = ("whole", "answers", "unfinished")


class EarlierRun(NamedTuple):
    """A run that has asked what a planned run would.

    Attributes:
        run: The run.
        use: "whole" if it can take the planned run's place, "answers" if it has every answer but
            was scored in another way, and "unfinished" if it lacks some answers or verdicts.
    """

    run: Run
    use: Use


def find_earlier_runs(plan: Plan) -> list[EarlierRun | None]:
    """For each planned run, the most useful earlier one, and of those the latest."""
    runs = [run for run in plan.store.runs.all() if run.dataset.id == plan.dataset.id]
    runs = [run for run in runs if not run.imported]
    runs.sort(key=lambda run: run.created_at, reverse=True)
    found: list[EarlierRun | None] = []
    for spec in plan.specs:
        alike = [EarlierRun(run, _use_of(run, spec)) for run in runs if _asks_alike(run.spec, spec)]
        if not alike or spec.calls.no_cache:
            found.append(None)
            continue
        best = min(alike, key=lambda each: _BEST_FIRST.index(each.use))
        runs.remove(best.run)  # A run cannot be compared with itself.
        found.append(best)
    return found


def plan_without(plan: Plan, earlier_runs: Sequence[EarlierRun | None]) -> Plan | None:
    """The plan of what these earlier runs leave to do, or None if that is nothing."""
    specs = []
    for spec, earlier in zip(plan.specs, earlier_runs, strict=True):
        if earlier is None or earlier.use == "unfinished":
            specs.append(spec)
        elif earlier.use == "answers":
            specs.append(spec.replace(outputs_from=earlier.run.id).on_sample_of(earlier.run.spec))
    return replace(plan, specs=specs) if specs else None


def _asks_alike(old: RunSpec, new: RunSpec) -> bool:
    if old.model.source != "provider" or (old.repeats, old.limit) != (new.repeats, new.limit):
        return False
    if old.limit and old.carried_sample:  # It has other cases than a new sample of its size.
        return False
    return is_same_wording(old.model, new.model)


def is_same_wording(one: Model, other: Model) -> bool:
    """Whether both ask one model on one server, with the same texts and settings."""
    return one.is_served_like(other) and _wording(one) == _wording(other)


def _wording(model: Model) -> dict[str, object]:
    return model.without_default_cap.chosen()


def _use_of(run: Run, spec: RunSpec) -> Use:
    is_scored_alike = _scores_alike(run.spec.scoring, spec.scoring)
    if run.live:
        return "whole" if is_scored_alike and not run.spec.stop_early_seed else "unfinished"
    # The errors of a completed run are empty cases, which no new run would ask either.
    has_gaps = run.totals.errors > 0 and run.status != "completed"
    if has_gaps or run.totals.results < run.planned or run.cases < (spec.limit or run.dataset.size):
        return "unfinished"
    return "whole" if is_scored_alike and not run.can_resume else "answers"


def _scores_alike(old: Scoring, new: Scoring) -> bool:
    if any(scorer.kind == PYTHON for scorer in new.scorers):
        return False  # A function may have been edited under the same name.
    return _measures(old) == _measures(new)


def _measures(scoring: Scoring) -> tuple[object, ...]:
    judging = (scoring.judge_fingerprint, scoring.rubric_fingerprint, scoring.judge_sample)
    return (scoring.fingerprints, scoring.threshold, scoring.judge_unscored, judging)
