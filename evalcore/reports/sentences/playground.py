"""What the playground says about its cases and its answers. It never names a winner."""

import re

from evalcore.records.calls import Amount
from evalcore.records.playground import MIN_CASES, TrialCases, TrialColumn, Variant
from evalcore.records.text import clip, count, dollars, duration


def few_cases_text(cases: TrialCases) -> str:
    """Say that a trial is no verdict, and what is."""
    text = (
        f"A few cases prove nothing: on {count(len(cases.positions), 'case')}, a wording can be "
        "ahead by chance."
    )
    if not cases.is_random:
        text += " These were picked, so they do not show what a change breaks elsewhere."
    return f"{text} For a verdict, run all cases."


def shortfall_text(cases: TrialCases, source: str) -> str | None:
    """Say that there are fewer cases than were asked for. `source` is as in "Run 3 failed"."""
    if not cases.available:
        return f"{source} no cases, so there is nothing to try. Choose other cases."
    if cases.available >= cases.size:
        return None
    text = f"{source} only {count(cases.available, 'case')}"
    if cases.available < MIN_CASES:
        return f"{text}, fewer than the {MIN_CASES} that a trial should have."
    return f"{text}, and all of them are used."


def unfinished_text(reason: str) -> str:
    """Say why a trial stopped. Where other jobs are resumed, a trial is asked again."""
    reason = re.sub(r"\bresume\b", "ask again", re.sub(r"\bResume\b", "Ask again", reason))
    if reason and not reason.endswith((".", "?", "!")):
        reason += "."
    return f"The trial did not finish. {reason} The answers so far are kept."


def outcome_text(column: TrialColumn, *, is_scored: bool) -> str:
    """Count a variant's passes, and every case that has no grade."""
    answered = len(column.results) - column.count("error")
    graded = column.count("passed") + column.count("failed")
    parts = []
    if graded:
        parts.append(f"{column.count('passed')} of {graded} passed")
    with_judge = sum(
        cell.is_under_way
        for cell in column.cells
        if cell.result and cell.result.status == "unscored"
    )
    if with_judge:
        parts.append(f"{with_judge} being judged")
    if unscored := answered - graded - with_judge:
        parts.append(f"{unscored} unscored" if is_scored else f"{unscored} answered")
    if errors := column.count("error"):
        parts.append(count(errors, "error"))
    unanswered = [cell for cell in column.cells if cell.result is None]
    awaited = sum(cell.is_under_way for cell in unanswered)
    if awaited:
        parts.append(f"{awaited} on the way")
    if len(unanswered) > awaited:
        parts.append(f"{len(unanswered) - awaited} not asked")
    return " · ".join(parts)


def cost_text(cost_usd: float | None) -> str:
    """Write what some answers cost."""
    return "price unknown" if cost_usd is None else dollars(cost_usd)


def usage_text(column: TrialColumn) -> str:
    """Give the cost and the usual latency of a variant's answers."""
    if column.median_latency_ms is None:
        return ""
    return f"Answers: {cost_text(column.cost_usd)} · median {duration(column.median_latency_ms)}"


def spending_text(calls: int, used: Amount) -> str:
    """Say what all the trials on a dataset have used, with their judges."""
    text = f"Trials on this dataset have made {count(calls, 'call')}"
    if not used.usd and not used.tokens:
        return f"{text}, at no cost. They are not listed under Runs or Trends."
    amount = f"{used.tokens:,.0f} output tokens"
    if used.usd:
        amount = f"{dollars(used.usd)} and {amount}"
    return (
        f"{text}, for {amount}. That counts against the monthly budget. They are not listed under "
        "Runs or Trends."
    )


def wording_text(variant: Variant) -> str:
    """Describe a variant in one short line, for a menu."""
    settings = variant.chosen()
    texts = [str(settings.pop(name)) for name in ("system", "prompt") if name in settings]
    parts = [clip(" ".join(text.split()), 60) for text in texts] or ["the input as it is"]
    if settings.pop("tools", None):
        parts.append(count(len(variant.tools or ()), "tool"))
    parts += [f"{name.replace('_', ' ')} {value}" for name, value in settings.items()]
    return " · ".join([*parts, variant.model])
