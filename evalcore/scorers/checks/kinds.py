"""The kinds of check that Evalcore runs, and turning one cell into a check that can be applied."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

from evalcore.records.datasets import Case
from evalcore.records.results import Answer, Score
from evalcore.records.rubrics import Criterion, Rubric
from evalcore.scorers.checks.javascript_patterns import JavaScriptPattern
from evalcore.scorers.checks.json_and_yaml import read_json
from evalcore.scorers.checks.json_schemas import Schema
from evalcore.scorers.checks.syntax import (
    Check,
    NotRun,
    read_check,
    read_items,
    require_literal,
    trim,
)
from evalcore.scorers.rules.limits import Cost, Latency

Rule = Callable[[Case, Answer], Score | None]
"""Tests an answer, before any `not-` is applied. Its reason is empty or helps to explain a fail."""

_DEFAULT_LIMIT = 0.75
"""The limit that promptfoo gives to a `latency` or `cost` check without one."""
_COLUMN_NAME = re.compile(r"\{\{ *[^\W\d]\w* *\}\}")
_COLUMN_NAME_OR_BRACE = re.compile(rf"{_COLUMN_NAME.pattern}|\{{")


@dataclass(frozen=True, slots=True)
class PreparedCheck:
    """A check with the rule or the rubric that decides it. If it has neither, it is not run."""

    cell: str
    check: Check
    rule: Rule | None = None
    rubric: Rubric | None = None
    why_not_run: str = ""
    """Why it is not run, although others of its kind are."""

    @property
    def reads_text(self) -> bool:
        """Whether it needs a reply in words, and so cannot grade one that only calls tools."""
        return self.rule is not None and self.check.kind not in ("latency", "cost")


@lru_cache(maxsize=4096)
def prepare_check(cell: str, threshold: float | None) -> PreparedCheck:
    """The check in a cell. A `threshold` from a `__config` column replaces the cell's own."""
    check = read_check(cell)
    if threshold is not None:
        check = replace(check, threshold=threshold)
    if check.kind not in _BUILDERS:
        return PreparedCheck(cell, check)
    try:
        rule_or_rubric = _BUILDERS[check.kind](check)
    except NotRun as why:
        return PreparedCheck(cell, check, why_not_run=str(why))
    if isinstance(rule_or_rubric, Rubric):
        return PreparedCheck(cell, check, rubric=rule_or_rubric)
    return PreparedCheck(cell, check, rule=rule_or_rubric)


def _required_value(check: Check) -> str:
    """A check's value, for the kinds that must have one. Raises `NotRun` if it cannot be used."""
    value = trim(check.value or "")
    if not value:
        raise NotRun("the value is missing")
    require_literal(value)
    return value


def _equals(check: Check) -> Rule:
    # With nothing after its colon, `equals:` asks for an empty output.
    wanted = "" if check.value == "" else _required_value(check)

    def rule(case: Case, answer: Answer) -> Score:
        output = answer.words
        if output != wanted and trim(output) == wanted:
            return Score.of(False, "The output differs only in the white space around it.")
        return Score.of(output == wanted, "")

    return rule


def _starts_with(check: Check) -> Rule:
    wanted = _required_value(check)
    return lambda case, answer: Score.of(answer.words.startswith(wanted), "")


def _contains(check: Check) -> Rule:
    if check.kind.endswith(("-any", "-all")):
        items = read_items(check.value or "")
        if not items:
            raise NotRun("the value is missing")
        for item in items:
            require_literal(item)
    else:
        items = [_required_value(check)]
    ignores_case = check.kind.startswith("icontains")
    if ignores_case:
        items = [_lower(item) for item in items]
    needs_only_one = check.kind.endswith("-any")

    def rule(case: Case, answer: Answer) -> Score:
        output = answer.words
        if ignores_case:
            output = _lower(output)
        if needs_only_one:
            return Score.of(any(item in output for item in items), "")
        return Score.of(all(item in output for item in items), "")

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
    pattern = JavaScriptPattern(_required_value(check))
    return lambda case, answer: Score.of(pattern.is_found_in(answer.words), "")


def _is_json(check: Check) -> Rule:
    schema = None
    if check.value:
        require_literal(check.value)
        schema = Schema(check.value)

    def rule(case: Case, answer: Answer) -> Score:
        output = answer.words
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
    text = _COLUMN_NAME_OR_BRACE.sub(lambda match: r"\{" if match[0] == "{" else match[0], text)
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
"""For each kind that is run, the function that builds its rule or rubric, or raises `NotRun`."""
