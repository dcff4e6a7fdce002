"""Checks on single cases, as promptfoo's `__expected` columns write them.

A check gives the verdict that promptfoo 0.126 gives, or else leaves its case unscored with the
reason. Nothing in a check is ever executed or fetched.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from evalcore.records.datasets import Case
from evalcore.records.results import TOOL_CALL, Answer, Score
from evalcore.records.rubrics import Criterion, Rubric
from evalcore.records.text import clip, count
from evalcore.scorers.checks.dialects import JavaScriptPattern, Schema, read_json
from evalcore.scorers.checks.syntax import (
    Check,
    NotRun,
    read_check,
    read_items,
    read_number,
    require_literal,
    trim,
)
from evalcore.scorers.protocol import ONLY_TOOL_CALLS, Judge, Pending
from evalcore.scorers.rules.limits import Cost, Latency

CHECKS_VERSION = 2
"""The version of the checking rules."""

Rule = Callable[[Case, Answer], Score | None]
"""Tests an answer, before any `not-` is applied. Its reason is empty or helps to explain a fail."""

_DEFAULT_LIMIT = 0.75
"""The limit that promptfoo gives to a `latency` or `cost` check without one."""
_COLUMN_NAME = re.compile(r"\{\{ *[^\W\d]\w* *\}\}")
_COLUMN_NAME_OR_BRACE = re.compile(rf"{_COLUMN_NAME.pattern}|\{{")
_CONFIG_COLUMN = re.compile(r"__config:([^:]*):([^:]*)")
_CONFIG_TARGET = re.compile(r"__expected(?:0*([1-9][0-9]{0,8}))?")


# One check


def _text_of(check: Check) -> str:
    """A check's value, for the kinds that must have one."""
    value = trim(check.value or "")
    if not value:
        raise NotRun("the value is missing")
    require_literal(value)
    return value


def _equals(check: Check) -> Rule:
    # With nothing after its colon, `equals:` asks for an empty output.
    wanted = "" if check.value == "" else _text_of(check)

    def rule(case: Case, answer: Answer) -> Score:
        output = answer.output or ""
        if output != wanted and trim(output) == wanted:
            return Score.of(False, "The output differs only in the white space around it.")
        return Score.of(output == wanted, "")

    return rule


def _starts_with(check: Check) -> Rule:
    wanted = _text_of(check)
    return lambda case, answer: Score.of((answer.output or "").startswith(wanted), "")


def _contains(check: Check) -> Rule:
    if check.kind.endswith(("-any", "-all")):
        items = read_items(check.value or "")
        if not items:
            raise NotRun("the value is missing")
        for item in items:
            require_literal(item)
    else:
        items = [_text_of(check)]
    ignores_case = check.kind.startswith("icontains")
    if ignores_case:
        items = [_lower(item) for item in items]
    enough = any if check.kind.endswith("-any") else all

    def rule(case: Case, answer: Answer) -> Score:
        output = answer.output or ""
        if ignores_case:
            output = _lower(output)
        return Score.of(enough(item in output for item in items), "")

    return rule


def _lower(text: str) -> str:
    """The text in lower case. Unlike case folding, this keeps “ß” apart from “ss”."""
    lowered = text.lower()
    if not lowered.isascii():
        import regex

        if regex.search(r"\p{Changes_When_Lowercased}", lowered):
            raise NotRun("a capital letter is newer than this Python's Unicode tables")
    return lowered


def _regex(check: Check) -> Rule:
    pattern = JavaScriptPattern(_text_of(check))
    return lambda case, answer: Score.of(pattern.is_found_in(answer.output or ""), "")


def _is_json(check: Check) -> Rule:
    schema = None
    if check.value:
        require_literal(check.value)
        schema = Schema(check.value)

    def rule(case: Case, answer: Answer) -> Score:
        output = answer.output or ""
        try:
            value = read_json(output, finite=schema is not None)
        except ValueError:
            if trim(output).startswith("```"):
                return Score.of(False, "A code fence is not JSON.")
            return Score.of(False, "")
        problem = schema.problem_with(value) if schema else None
        return Score.of(problem is None, problem or "")

    return rule


def _limit(check: Check) -> Rule:
    require_literal(check.value or "")
    if check.threshold is None and check.value:
        # promptfoo ignores the 500 in `latency:500`, which is never what its writer meant.
        raise NotRun(f"the limit is not in brackets, as in {check.kind}(2)")
    limit = _DEFAULT_LIMIT if check.threshold is None else check.threshold
    if limit < 0:
        raise NotRun("the limit is negative")
    if check.kind == "latency":
        return Latency(ms=limit).score
    return Cost(usd=limit).score


def _rubric(check: Check) -> Rubric:
    """The rubric for the judge, who is shown the column that a `{{name}}` stands for."""
    text = trim(check.value or "")
    if not text:
        raise NotRun("the value is missing")
    require_literal(_COLUMN_NAME.sub("name", text))
    if check.threshold is not None:
        raise NotRun("a threshold is set for the score of promptfoo's own grader")
    # Our rubrics read `{name}` as a column too. promptfoo does not, so lone braces are escaped.
    text = _COLUMN_NAME_OR_BRACE.sub(lambda found: r"\{" if found[0] == "{" else found[0], text)
    return Rubric(name=check.kind, criteria=(Criterion(name="check", description=text, weight=1),))


_BUILDERS: dict[str, Callable[[Check], Rule | Rubric]] = {
    "equals": _equals,
    "starts-with": _starts_with,
    "contains": _contains,
    "contains-any": _contains,
    "contains-all": _contains,
    "icontains": _contains,
    "icontains-any": _contains,
    "icontains-all": _contains,
    "regex": _regex,
    "is-json": _is_json,
    "latency": _limit,
    "cost": _limit,
    "llm-rubric": _rubric,
    "grade": _rubric,
}
"""The kinds that we run."""


@dataclass(frozen=True, slots=True)
class _Step:
    """A check that is ready to apply. With neither a rule nor a rubric, it is not run."""

    cell: str
    check: Check
    rule: Rule | None = None
    rubric: Rubric | None = None
    why_not: str = ""
    """Why it is not run, although others of its kind are."""


@lru_cache(maxsize=4096)
def _prepare(cell: str, threshold: float | None) -> _Step:
    """The step for a cell. A `threshold` from a `__config` column replaces the cell's own."""
    check = read_check(cell)
    if threshold is not None:
        check = replace(check, threshold=threshold)
    if check.kind not in _BUILDERS:
        return _Step(cell, check)
    try:
        built = _BUILDERS[check.kind](check)
    except NotRun as why:
        return _Step(cell, check, why_not=str(why))
    if isinstance(built, Rubric):
        return _Step(cell, check, rubric=built)
    return _Step(cell, check, rule=built)


# All the checks of a case


@dataclass(frozen=True, slots=True)
class _Obstacle:
    """Something that leaves a case unscored."""

    reason: str
    """The sentence for the case's score."""
    summary: str
    """The words under which such cases are counted."""


@dataclass(slots=True)
class _Plan:
    """What a case asks for, and what stands in the way."""

    steps: list[_Step] = field(default_factory=list)
    pass_mark: float | None = None
    """The share of checks that must hold, from `__threshold`. Without it, all must."""
    obstacles: list[_Obstacle] = field(default_factory=list)

    @property
    def rubrics(self) -> dict[str, Rubric]:
        """The rubric of each judged cell. A cell that is written twice is judged once."""
        return {step.cell: step.rubric for step in self.steps if step.rubric}


def _plan(case: Case, *, has_judge: bool) -> _Plan:
    cells = [cell for cell in case.checks if trim(cell)]
    if not cells:
        return _Plan()
    plan = _Plan(pass_mark=read_number(case.metadata.get("__threshold", "")))
    try:
        thresholds = _configured_thresholds(case)
        _require_no_other_grading(case)
    except NotRun as why:
        thresholds = {}
        plan.obstacles.append(_case_not_run(str(why)))
    for number, cell in enumerate(cells, start=1):
        step = _prepare(cell, thresholds.get(number))
        plan.steps.append(step)
        if step.rubric and not has_judge:
            reason = f"The {step.check.kind} check needs a judge: {_quoted(cell)}."
            plan.obstacles.append(_Obstacle(reason, f"“{step.check.kind}” checks need a judge"))
        elif not step.rubric and not step.rule:
            plan.obstacles.append(_step_not_run(step, step.why_not))
    if plan.rubrics and plan.pass_mark is not None:
        why_not = "“__threshold” would count the score of promptfoo's own grader"
        plan.obstacles.append(_case_not_run(why_not))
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
            raise NotRun(f"{_quoted(column)} does not give a check a number as its threshold")
        thresholds[int(target[1] or 1)] = threshold
    return thresholds


def _require_no_other_grading(case: Case) -> None:
    """Refuse a case whose other columns would change what promptfoo checks."""
    for column, text in case.metadata.items():
        if column == "__providerOutput" and text:
            raise NotRun("promptfoo would check “__providerOutput” in place of the output")
        if column.startswith("__expected") and trim(text):
            raise NotRun(f"{_quoted(column)} holds a check but is not named like “__expected2”")


def _step_not_run(step: _Step, why: str) -> _Obstacle:
    reason = f"The {step.check.kind} check is not run"
    summary = f"“{step.check.kind}” checks are not run"
    if why:
        reason += f", because {why}"
        summary += f" when {why}"
    return _Obstacle(f"{reason}: {_quoted(step.cell)}.", summary)


def _case_not_run(why: str) -> _Obstacle:
    return _Obstacle(f"The checks are not run, because {why}.", f"Checks are not run when {why}")


def _quoted(cell: str) -> str:
    return f"“{clip(cell)}”"


def checks_not_run(cases: Iterable[Case], *, has_judge: bool) -> list[str]:
    """A line for each kind of check that will leave its cases unscored."""
    totals: Counter[str] = Counter()
    for case in cases:
        obstacles = _plan(case, has_judge=has_judge).obstacles
        for summary in dict.fromkeys(obstacle.summary for obstacle in obstacles):
            totals[summary] += 1
    return [f"{what}, which leaves {count(n, 'case')} unscored." for what, n in totals.items()]


def judged_checks(case: Case) -> list[Rubric]:
    """The rubrics of the checks that a judge decides."""
    return list(_plan(case, has_judge=True).rubrics.values())


# Scoring


@dataclass(frozen=True)
class ChecksScorer:
    """Scores the share of a case's checks that hold. If one is not run, the case is unscored."""

    has_judge: bool

    def score(self, case: Case, answer: Answer) -> Score | Pending | None:
        if case.checks and TOOL_CALL in answer.flags:
            return ONLY_TOOL_CALLS
        plan = _plan(case, has_judge=self.has_judge)
        if not plan.steps:
            return None
        scores = _apply_rules(plan, case, answer)
        if isinstance(scores, Score):
            return scores
        if plan.rubrics:
            return Pending(partial(_judge_checks, plan, scores))
        return _total(plan, scores, set(), [])


async def _judge_checks(plan: _Plan, rule_scores: list[Score | None], judge: Judge) -> Score:
    """The case's score, once the judge has decided each check that needs it."""
    judged = {}
    for cell, rubric in plan.rubrics.items():
        judged[cell] = await judge(rubric)
        if judged[cell].score is None:
            return judged[cell]
    failed = {cell for cell, score in judged.items() if score.passed == read_check(cell).negated}
    return _total(plan, rule_scores, failed, list(judged.values()))


def rescore_checks(case: Case, answer: Answer, earlier: Score | None) -> Score | None:
    """Today's rules on a stored answer. Judged checks keep the verdicts that `earlier` records."""
    plan = _plan(case, has_judge=True)
    if not plan.steps:
        return None
    scores = _apply_rules(plan, case, answer)
    if isinstance(scores, Score):
        return scores
    if not plan.rubrics:
        return _total(plan, scores, set(), [])
    if earlier is not None and earlier.score is not None:
        recorded = _read_reason(case, earlier.reason)
        if recorded is not None:
            failed, reasoning = recorded
            return _total(plan, scores, failed, [replace(earlier, reason=reasoning)])
    cell = next(iter(plan.rubrics))
    return Score.unscored(f"No judge's verdict is stored for {_quoted(cell)}.")


def _read_reason(case: Case, reason: str) -> tuple[set[str], str] | None:
    """The failed cells that a stored reason lists, and the judge's reasoning that follows them.

    The list is read cell by cell, since the reasoning may quote a cell that passed.
    """
    if passes := re.match(r"Passes [\d,]+ checks?\.", reason):
        return set(), reason[passes.end() :].strip()
    failed = set()
    rest = reason.removeprefix("Fails ")
    for cell in dict.fromkeys(case.checks):
        if rest.startswith(f"{_quoted(cell)}, "):
            failed.add(cell)
            rest = rest.removeprefix(f"{_quoted(cell)}, ")
        elif rest.startswith(f"{_quoted(cell)}."):
            failed.add(cell)
            return failed, rest.removeprefix(f"{_quoted(cell)}.").strip()
    return None


def _apply_rules(plan: _Plan, case: Case, answer: Answer) -> list[Score | None] | Score:
    """Each step's score, with None for a judged one; or one score that says why there are none."""
    if plan.obstacles:
        return Score.unscored(plan.obstacles[0].reason)
    scores = []
    for step in plan.steps:
        try:
            score = step.rule(case, answer) if step.rule else None
        except NotRun as why:
            return Score.unscored(_step_not_run(step, str(why)).reason)
        if score is not None and score.score is None:
            return score
        scores.append(score)
    return scores


def _total(
    plan: _Plan, scores: list[Score | None], failed_by_judge: set[str], judged: list[Score]
) -> Score:
    """The case's score, from the scores of its rules and from what its judge said."""
    failed, notes = [], []
    for step, score in zip(plan.steps, scores, strict=True):
        if score is None:
            if step.cell in failed_by_judge:
                failed.append(step.cell)
        elif score.passed == step.check.negated:
            failed.append(step.cell)
            notes.append(score.reason)
    total = len(plan.steps)
    share = (total - len(failed)) / total
    passed = not failed
    if plan.pass_mark is not None:
        passed = share >= plan.pass_mark
        notes.append(f"The score is {share:.3g}, and “__threshold” passes at {plan.pass_mark:g}.")
    if failed:
        verdict = f"Fails {', '.join(map(_quoted, dict.fromkeys(failed)))}."
    else:
        verdict = f"Passes {count(total, 'check')}."
    sentences = [verdict, *dict.fromkeys(notes), *(score.reason for score in judged)]
    return Score(
        share,
        passed,
        " ".join(sentence for sentence in sentences if sentence),
        judge_prompt="\n\n".join(score.judge_prompt or "" for score in judged) or None,
        judge_reply="\n\n".join(score.judge_reply or "" for score in judged) or None,
        flags=tuple(sorted({flag for score in judged for flag in score.flags})),
        source="judge" if judged else "rule",
    )
