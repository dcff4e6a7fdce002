"""Checks on single cases, as promptfoo's `__expected` columns write them. None is ever executed."""

import csv
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from functools import lru_cache

from evalcore.records.datasets import Case
from evalcore.records.errors import EvalcoreError
from evalcore.records.results import Answer, Score
from evalcore.records.rubrics import Criterion, Rubric
from evalcore.records.text import clip, count
from evalcore.scoring.registry import parse_scorer

CHECKS_VERSION = 2
"""The version of the checking rules."""

Rule = Callable[[Case, Answer], Score | None]
_FORM = re.compile(r"(not-)?([a-z][a-z0-9-]*)(?:\(([\d.]+)\))?(?::(.*))?", re.DOTALL)
_JUDGED = ("llm-rubric", "grade")
_NOT_RUN = (
    "fn eval javascript python ruby webhook file similar factuality classifier moderation perplexity "
    "perplexity-score levenshtein rouge-n bleu gleu meteor contains-json contains-sql contains-xml "
    "contains-html is-sql is-xml is-html is-refusal is-valid-openai-function-call "
    "is-valid-openai-tools-call is-valid-function-call answer-relevance context-faithfulness "
    "context-recall context-relevance model-graded-closedqa model-graded-factuality g-eval pi "
    "select-best max-score guardrails finish-reason word-count search-rubric conversation-relevance"
).split()
_TEXT: dict[str, Callable[[str, str], bool]] = {
    "equals": lambda output, value: output.strip() == value,
    "contains": lambda output, value: value in output,
    "contains-any": lambda output, value: any(v in output for v in _items(value)),
    "contains-all": lambda output, value: all(v in output for v in _items(value)),
    "starts-with": lambda output, value: output.startswith(value),
}
_SCORERS = {"regex": "regex", "is-json": "json", "latency": "latency", "cost": "cost"}
_KNOWN = {*_JUDGED, *_NOT_RUN, *_TEXT, *_SCORERS, "icontains", "icontains-any", "icontains-all"}


def _items(value: str) -> list[str]:
    cells = next(
        csv.reader([value.replace("\n", " ").replace("\r", " ")], skipinitialspace=True), []
    )
    return [cell.strip() for cell in cells if cell.strip()]


@lru_cache(maxsize=4096)
def _parse(cell: str) -> tuple[str, bool, Rule | Rubric | None]:
    """A check's kind, whether it is negated, and its rule or rubric if we run it."""
    form = _FORM.fullmatch(cell.strip())
    if (
        form is None
        or form[2] not in _KNOWN
        or (form[4] is None and not form[3] and "-" not in form[2])
    ):
        kind, negated, value = "equals", False, cell.strip()
    else:
        kind, negated, value = form[2], bool(form[1]), (form[4] or form[3] or "").strip()
    if kind in _JUDGED:
        return (
            kind,
            negated,
            Rubric(name=kind, criteria=(Criterion(name="check", description=value, weight=1),)),
        )
    if re.search(r"\{\{[^{}]*\}\}", value):
        return f"{kind} with a template", negated, None
    if kind.removeprefix("i") in _TEXT:
        test, case_fold = _TEXT[kind.removeprefix("i")], str.casefold if kind[0] == "i" else str
        return (
            kind,
            negated,
            lambda _, answer: Score.of(test(case_fold(answer.output or ""), case_fold(value)), ""),
        )
    if kind in _SCORERS:
        name = "json_schema" if kind == "is-json" and value else _SCORERS[kind]
        try:
            return kind, negated, parse_scorer(f"{name}:{value}").score
        except EvalcoreError:
            return f"{kind} (not valid)", negated, None
    return kind, negated, None


def checks_not_run(cases: Iterable[Case], *, has_judge: bool) -> list[str]:
    """A line for each kind of check that will leave its cases unscored."""
    kinds: Counter[str] = Counter()
    for case in cases:
        parsed = [_parse(cell) for cell in case.checks]
        kinds.update({f"“{kind}” checks are not run" for kind, _, how in parsed if how is None})
        if not has_judge:
            kinds.update(
                {
                    f"“{kind}” checks need a judge"
                    for kind, _, how in parsed
                    if isinstance(how, Rubric)
                }
            )
    return [f"{what}, which leaves {count(n, 'case')} unscored." for what, n in kinds.items()]


def judged_checks(case: Case) -> list[Rubric]:
    """The rubrics of the checks that a judge decides."""
    return [how for cell in case.checks if isinstance(how := _parse(cell)[2], Rubric)]


async def run_checks(
    case: Case, answer: Answer, judge: Callable[[Rubric], Awaitable[Score]] | None
) -> Score | None:
    """The share of a case's checks that hold. With one that is not run, the case is unscored."""
    held = _apply_rules(case, answer, has_judge=judge is not None)
    if isinstance(held, Score):
        return held
    judged = []
    for cell in dict.fromkeys(case.checks):
        _, negated, how = _parse(cell)
        if judge and isinstance(how, Rubric):
            score = await judge(how)
            if score.score is None:
                return score
            held[cell] = score.passed != negated
            judged.append(score)
    return _total(case, held, judged)


def rescore_checks(case: Case, answer: Answer, earlier: Score | None) -> Score | None:
    """Today's rules on a stored answer. Judged checks keep the verdicts that `earlier` records."""
    held = _apply_rules(case, answer, has_judge=True)
    if isinstance(held, Score):
        return held
    cells = [cell for cell in case.checks if cell not in held]
    if not cells:
        return _total(case, held, [])
    if earlier is None or earlier.score is None:
        return Score.unscored(f"No judge's verdict is stored for “{clip(cells[0])}”.")
    for cell in cells:
        held[cell] = f"“{clip(cell)}”" not in earlier.reason
    return _total(case, held, [replace(earlier, reason="")])


def _apply_rules(case: Case, answer: Answer, *, has_judge: bool) -> dict[str, bool] | Score:
    held = {}
    for cell in case.checks:
        kind, negated, how = _parse(cell)
        if how is None:
            return Score.unscored(f"The {kind} check is not run: “{clip(cell)}”.")
        if isinstance(how, Rubric):
            if not has_judge:
                return Score.unscored(f"The {kind} check needs a judge: “{clip(cell)}”.")
            continue
        score = how(case, answer)
        assert score
        if score.score is None:
            return score
        held[cell] = score.passed != negated
    return held


def _total(case: Case, held: dict[str, bool], judged: list[Score]) -> Score | None:
    if not held:
        return None
    failed = [f"“{clip(cell)}”" for cell in dict.fromkeys(case.checks) if not held[cell]]
    reason = f"Fails {', '.join(failed)}." if failed else f"Passes {count(len(held), 'check')}."
    return Score(
        1 - len(failed) / len(held),
        not failed,
        " ".join([reason, *(s.reason for s in judged)]).strip(),
        judge_prompt="\n\n".join(s.judge_prompt or "" for s in judged) or None,
        judge_reply="\n\n".join(s.judge_reply or "" for s in judged) or None,
        flags=tuple({flag for score in judged for flag in score.flags}),
    )
