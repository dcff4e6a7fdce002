"""All the checks of one case, and whatever keeps them from being run as promptfoo would."""

import re
from dataclasses import dataclass, field

from evalcore.records.datasets import Case
from evalcore.records.rubrics import Rubric
from evalcore.records.text import clip
from evalcore.scorers.checks.kinds import PreparedCheck, prepare_check
from evalcore.scorers.checks.syntax import NotRun, read_number, trim

_CONFIG_COLUMN = re.compile(r"__config:([^:]*):([^:]*)")
_CONFIG_TARGET = re.compile(r"__expected(?:0*([1-9][0-9]{0,8}))?")


@dataclass(frozen=True, slots=True)
class Obstacle:
    """Something that leaves a case unscored."""

    reason: str
    """The sentence for the case's score."""
    summary: str
    """The words under which such cases are counted before a run."""


@dataclass(slots=True)
class CheckPlan:
    """The checks that a case asks for, and the obstacles to running them."""

    checks: list[PreparedCheck] = field(default_factory=list)
    pass_mark: float | None = None
    """The share of checks that must hold, from `__threshold`. Without it, all must."""
    obstacles: list[Obstacle] = field(default_factory=list)

    @property
    def rubrics(self) -> dict[str, Rubric]:
        """The rubric of each judged cell. A cell that is written twice is judged once."""
        return {prepared.cell: prepared.rubric for prepared in self.checks if prepared.rubric}


def plan_checks(case: Case, *, has_judge: bool) -> CheckPlan:
    """Read a case's checks, together with the other columns that promptfoo gives a meaning to."""
    cells = [cell for cell in case.checks if trim(cell)]
    if not cells:
        return CheckPlan()
    plan = CheckPlan(pass_mark=read_number(case.metadata.get("__threshold", "")))
    try:
        thresholds = _configured_thresholds(case)
        _require_no_other_grading(case)
    except NotRun as why:
        thresholds = {}
        plan.obstacles.append(_case_obstacle(str(why)))
    for number, cell in enumerate(cells, start=1):
        prepared = prepare_check(cell, thresholds.get(number))
        plan.checks.append(prepared)
        if prepared.rubric and not has_judge:
            plan.obstacles.append(_missing_judge_obstacle(prepared))
        elif not prepared.rubric and not prepared.rule:
            plan.obstacles.append(check_obstacle(prepared, prepared.why_not_run))
    if plan.rubrics and plan.pass_mark is not None:
        why_not_run = "“__threshold” would count the score of promptfoo's own grader"
        plan.obstacles.append(_case_obstacle(why_not_run))
    return plan


def _configured_thresholds(case: Case) -> dict[int, float]:
    """What columns such as `__config:__expected2:threshold` set, by the number of the check.

    promptfoo numbers the checks that a row has, from 1, and passes over its empty cells.
    """
    thresholds = {}
    for column, text in case.metadata.items():
        parts = _CONFIG_COLUMN.fullmatch(column)
        if parts is None:
            continue
        target = _CONFIG_TARGET.fullmatch(parts[1])
        threshold = read_number(text)
        if target is None or parts[2] != "threshold" or threshold is None:
            raise NotRun(f"{quoted_cell(column)} does not give a check a number as its threshold")
        thresholds[int(target[1] or 1)] = threshold
    return thresholds


def _require_no_other_grading(case: Case) -> None:
    """Refuse a case whose other columns would change what promptfoo checks."""
    for column, text in case.metadata.items():
        if column == "__providerOutput" and text:
            raise NotRun("promptfoo would check “__providerOutput” in place of the output")
        if column.startswith("__expected") and trim(text):
            raise NotRun(f"{quoted_cell(column)} holds a check but is not named like “__expected2”")


def check_obstacle(prepared: PreparedCheck, why: str) -> Obstacle:
    """The obstacle of one check that is not run. `why` is empty if its kind is never run."""
    kind = prepared.check.kind
    reason = f"The {kind} check is not run"
    summary = f"“{kind}” checks are not run"
    if why:
        reason += f", because {why}"
        summary += f" when {why}"
    return Obstacle(f"{reason}: {quoted_cell(prepared.cell)}.", summary)


def _missing_judge_obstacle(prepared: PreparedCheck) -> Obstacle:
    kind = prepared.check.kind
    reason = f"The {kind} check needs a judge: {quoted_cell(prepared.cell)}."
    return Obstacle(reason, f"“{kind}” checks need a judge")


def _case_obstacle(why: str) -> Obstacle:
    return Obstacle(f"The checks are not run, because {why}.", f"Checks are not run when {why}")


def quoted_cell(cell: str) -> str:
    """A cell as reasons quote it. Rescoring finds it in stored reasons, so it must not change."""
    return f"“{clip(cell)}”"
