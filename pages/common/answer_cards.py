"""Cases and their answers, as cards."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt

from evalcore.analysis.cases import CasePair, word_diff
from evalcore.records.datasets import Case
from evalcore.records.results import Answer, Result
from evalcore.records.text import clip, dollars, duration
from evalcore.reports.tables import number
from pages.common import show

View = Literal["Text", "Differences", "Markdown"]
VIEWS: tuple[View, ...] = ("Text", "Differences", "Markdown")
LIST_CHARS = 20_000
_BADGES = {
    "passed": ("✓ passed", "good"),
    "failed": ("✕ failed", "bad"),
    "error": ("error", "warning"),
    "unscored": ("unscored", "plain"),
}


class Name(NamedTuple):
    """What an answer is headed with, behind a dot of its model's colour."""

    text: str
    colour: str | None = None


class _Side(NamedTuple):
    """One model's answer to a case, as cards.html draws it."""

    name: Name
    badges: Sequence[tuple[str, str]]
    text: str | None = None
    reasons: Sequence[str] = ()
    call: str = ""
    details: Sequence[tuple[str, str]] = ()
    pieces: Sequence[tuple[str, bool]] = ()
    rendered: str = ""


def pair_card(
    pair: CasePair, names: Sequence[Name], view: View, link: dict[str, str] | None
) -> None:
    """A case with both answers side by side. Without a `link` to it, it is shown in full."""
    limit = LIST_CHARS if link else None
    sides = [_side(names[0], pair.a), _side(names[1], pair.b)]
    texts = [(side.text or "")[:limit] for side in sides]
    if view == "Differences" and all(map(str.strip, texts)):
        sides = [s._replace(pieces=p) for s, p in zip(sides, word_diff(*texts), strict=True)]
    elif view == "Markdown":
        render = _markdown().render
        sides = [s._replace(rendered=render(t)) for s, t in zip(sides, texts, strict=True)]
    show.card("pair", _heading(pair.case), link, pair.case, sides, limit)


def result_card(case: Case, name: Name, results: Sequence[Result]) -> None:
    """A case beside one answer."""
    show.card("single", _heading(case), case, _side(name, results), LIST_CHARS)


@cache
def _markdown() -> MarkdownIt:
    """Without images, links and HTML."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    return parser.disable(["image", "link", "autolink", "reference"])


def _heading(case: Case) -> str:
    parts = [f"{name}: {clip(text, 40)}" for name, text in case.metadata.items() if text]
    return " · ".join([f"Case {case.id}", *parts[:8]])


def _side(name: Name, results: Sequence[Result]) -> _Side:
    """Among repeats, it shows the first that did not pass."""
    if not results:
        return _Side(name, [("not run", "plain")])
    result = next((each for each in results if each.status != "passed"), results[0])
    badges = [_BADGES[result.status], *((flag, "warning") for flag in result.flags)]
    if len(results) > 1:
        statuses = Counter(each.status for each in results)
        badges.append((f"repeats: {', '.join(f'{n} {s}' for s, n in statuses.items())}", "plain"))
    if result.answer.cached:
        badges.append(("cached", "plain"))
    details = _details(result, [each for each in results if each is not result])
    return _Side(name, badges, _text(result.answer), _reasons(result), _call(result), details)


def _text(answer: Answer) -> str:
    return answer.output or answer.error or ""


def _reasons(result: Result) -> list[str]:
    lines = []
    for name, score in result.scores.items():
        graded = (
            f" Found “{clip(score.extracted)}”."
            if score.extracted
            and score.passed is not None
            and clip(score.extracted, 60) not in score.reason
            else ""
        )
        lines.append(f"{name}: {clip(score.reason, 600)}{graded}")
        lines += [
            f"· {part.name} {part.score:g}/10: {clip(part.reasoning, 300)}"
            for part in score.criteria
        ]
    return lines


def _call(result: Result) -> str:
    made = result.answer
    if made.latency_ms is None:
        return ""
    tokens = f"{number(made.input_tokens)} tokens in, {number(made.output_tokens)} out"
    cost = dollars(made.cost_usd)
    return f"{duration(made.latency_ms)} · {tokens} · cost {cost} · trace {result.trace_id}"


def _details(result: Result, others: Sequence[Result]) -> list[tuple[str, str]]:
    texts: list[tuple[str, str | None]] = [("The model's reasoning", result.answer.reasoning)]
    for score in result.scores.values():
        texts += [
            ("The judge's prompt", score.judge_prompt),
            ("The judge's reply", score.judge_reply),
        ]
    repeats = [(f"Repeat {r.repeat + 1} ({r.status})", _text(r.answer)) for r in others]
    return [*((title, text) for title, text in texts if text), *repeats]
