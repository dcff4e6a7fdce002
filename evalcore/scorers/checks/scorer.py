"""Scoring an answer by its case's own checks, and telling in advance what that will take."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from evalcore.records.datasets import Case
from evalcore.records.results import TOOL_CALL, Answer, Score
from evalcore.records.rubrics import Rubric
from evalcore.records.text import count
from evalcore.scorers.checks.plan import CheckPlan, check_obstacle, plan_checks, quoted_cell
from evalcore.scorers.checks.syntax import NotRun, read_check
from evalcore.scorers.protocol import NOT_YET_GRADED, ONLY_TOOL_CALLS, Judge, Pending

CHECKS_VERSION = 2
"""Raise it whenever the same output could get another score. Older runs are then scored again."""


@dataclass(frozen=True, slots=True)
class _Outcome:
    """The outcome of one check. It is plain data, so that a pending score can be pickled."""

    cell: str
    failed: bool | None
    """None if the judge decides this check."""
    note: str = ""
    """What helps to explain a fail."""


@dataclass(frozen=True)
class ChecksScorer:
    """Scores the share of a case's checks that hold. If one is not run, the case is unscored."""

    has_judge: bool

    def score(self, case: Case, answer: Answer) -> Score | Pending | None:
        plan = plan_checks(case, has_judge=self.has_judge)
        if not plan.checks:
            return None
        outcomes = _apply_rules(plan, case, answer)
        if isinstance(outcomes, Score):
            return outcomes
        if plan.rubrics:
            finish = partial(_ask_judge, plan.rubrics, outcomes, plan.pass_mark)
            return Pending(finish, meanwhile=replace(NOT_YET_GRADED, source="judge"))
        return _case_score(outcomes, plan.pass_mark)


def checks_not_run(cases: Iterable[Case], *, has_judge: bool) -> list[str]:
    """A sentence for each kind of check that will leave its cases unscored."""
    case_counts: Counter[str] = Counter()
    for case in cases:
        obstacles = plan_checks(case, has_judge=has_judge).obstacles
        for summary in dict.fromkeys(obstacle.summary for obstacle in obstacles):
            case_counts[summary] += 1
    return [
        f"{summary}, which leaves {count(case_count, 'case')} unscored."
        for summary, case_count in case_counts.items()
    ]


def judged_checks(case: Case) -> list[Rubric]:
    """The rubrics of those of a case's checks that a judge decides."""
    return list(plan_checks(case, has_judge=True).rubrics.values())


def rescore_checks(case: Case, answer: Answer, earlier: Score | None) -> Score | None:
    """Apply today's rules to a stored answer. Judged checks keep the verdicts in `earlier`."""
    plan = plan_checks(case, has_judge=True)
    if not plan.checks:
        return None
    outcomes = _apply_rules(plan, case, answer)
    if isinstance(outcomes, Score):
        return outcomes
    if not plan.rubrics:
        return _case_score(outcomes, plan.pass_mark)
    if earlier is not None and earlier.score is not None:
        recorded = _read_stored_reason(case, earlier.reason)
        if recorded is not None:
            failed_cells, reasoning = recorded
            verdict = replace(earlier, reason=reasoning)
            return _case_score(outcomes, plan.pass_mark, failed_cells, [verdict])
    first_judged_cell = next(iter(plan.rubrics))
    return Score.unscored(f"No judge's verdict is stored for {quoted_cell(first_judged_cell)}.")


def _apply_rules(plan: CheckPlan, case: Case, answer: Answer) -> list[_Outcome] | Score:
    """The outcome of each check, or else an unscored `Score` that says why there can be none."""
    if plan.obstacles:
        return Score.unscored(plan.obstacles[0].reason)
    if TOOL_CALL in answer.flags and any(prepared.reads_text for prepared in plan.checks):
        return ONLY_TOOL_CALLS
    outcomes = []
    for prepared in plan.checks:
        try:
            score = prepared.rule(case, answer) if prepared.rule else None
        except NotRun as why:
            return Score.unscored(check_obstacle(prepared, str(why)).reason)
        if score is None:
            outcomes.append(_Outcome(prepared.cell, failed=None))
        elif score.score is None:
            return score
        else:
            failed = _fails(score, negated=prepared.check.negated)
            outcomes.append(_Outcome(prepared.cell, failed=failed, note=score.reason))
    return outcomes


def _fails(score: Score, *, negated: bool) -> bool:
    """Whether a check fails. One that starts with `not-` fails when its rule or rubric passes."""
    return bool(score.passed) if negated else not score.passed


async def _ask_judge(
    rubrics: dict[str, Rubric], outcomes: list[_Outcome], pass_mark: float | None, judge: Judge
) -> Score:
    """The case's score, once the judge has decided each check that needs it."""
    verdicts = []
    failed_cells = set()
    for cell, rubric in rubrics.items():
        verdict = await judge(rubric)
        if verdict.score is None:
            return verdict
        verdicts.append(verdict)
        if _fails(verdict, negated=read_check(cell).negated):
            failed_cells.add(cell)
    return _case_score(outcomes, pass_mark, failed_cells, verdicts)


def _case_score(
    outcomes: Sequence[_Outcome],
    pass_mark: float | None,
    failed_by_judge: Collection[str] = (),
    verdicts: Sequence[Score] = (),
) -> Score:
    """The case's score, from the outcomes of its rules and the verdicts of its judge."""
    failed_cells = []
    notes = []
    for outcome in outcomes:
        if outcome.failed:
            failed_cells.append(outcome.cell)
            notes.append(outcome.note)
        elif outcome.failed is None and outcome.cell in failed_by_judge:
            failed_cells.append(outcome.cell)

    share = (len(outcomes) - len(failed_cells)) / len(outcomes)
    if pass_mark is None:
        passed = not failed_cells
    else:
        passed = share >= pass_mark
        notes.append(f"The score is {share:.3g}, and “__threshold” passes at {pass_mark:g}.")

    # `_read_stored_reason` reads this summary back, so the two must agree.
    if failed_cells:
        summary = f"Fails {', '.join(quoted_cell(cell) for cell in dict.fromkeys(failed_cells))}."
    else:
        summary = f"Passes {count(len(outcomes), 'check')}."
    sentences = [summary, *dict.fromkeys(notes)]
    sentences += [verdict.reason for verdict in verdicts]
    flags = {flag for verdict in verdicts for flag in verdict.flags}
    return Score(
        score=share,
        passed=passed,
        reason=" ".join(sentence for sentence in sentences if sentence),
        judge_prompt="\n\n".join(verdict.judge_prompt or "" for verdict in verdicts) or None,
        judge_reply="\n\n".join(verdict.judge_reply or "" for verdict in verdicts) or None,
        flags=tuple(sorted(flags)),
        source="judge" if verdicts else "rule",
    )


def _read_stored_reason(case: Case, reason: str) -> tuple[set[str], str] | None:
    """The failed cells that a stored reason lists, and the judge's reasoning that follows them.

    The list is read cell by cell, since the reasoning may quote a cell that passed. The result is
    None if the reason has another form.
    """
    passes = re.match(r"Passes [\d,]+ checks?\.", reason)
    if passes:
        return set(), reason[passes.end() :].strip()
    failed_cells = set()
    rest = reason.removeprefix("Fails ")
    for cell in dict.fromkeys(case.checks):
        quoted = quoted_cell(cell)
        if rest.startswith(f"{quoted}, "):
            failed_cells.add(cell)
            rest = rest.removeprefix(f"{quoted}, ")
        elif rest.startswith(f"{quoted}."):
            failed_cells.add(cell)
            return failed_cells, rest.removeprefix(f"{quoted}.").strip()
    return None
