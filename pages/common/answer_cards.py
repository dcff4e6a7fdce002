"""Cases and their answers, as cards."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from evalcore.analysis.cases import CasePair, is_too_long_to_diff, marked_spans, word_diff
from evalcore.analysis.found_cases import Span
from evalcore.records.claims import Claim, claim_spans
from evalcore.records.datasets import Case
from evalcore.records.results import TOOL_CALL, Result
from evalcore.records.runs import Run
from evalcore.records.text import clip, count
from evalcore.records.whole_question import passages
from pages.common import show
from pages.common.answer_lines import (
    answer_text,
    call_text,
    folded_details,
    reason_lines,
    shown_columns,
    words_and_call_lines,
)
from pages.common.vote_lines import VoteLine

View = Literal["Text", "Differences", "Markdown"]
VIEWS: tuple[View, ...] = ("Text", "Differences", "Markdown")
_MAX_CHARS_IN_LIST = 20_000
_MAX_COLUMNS_IN_HEADING = 8
_MAX_REASON_CHARS = 600
_ONLY_START_COMPARED = "These texts are long, so differences are marked only in their first part."


class _Badge(NamedTuple):
    """A few words on a coloured ground. `tone` is one of the `TONES` of cards.html."""

    words: str
    tone: str


_STATUS_BADGES = {
    "passed": _Badge("✓ passed", "good"),
    "failed": _Badge("✕ failed", "bad"),
    "error": _Badge("error", "warning"),
    "unscored": _Badge("unscored", "plain"),
}


class Name(NamedTuple):
    """The heading of an answer, which follows a dot in its model's colour."""

    text: str
    colour: str | None = None
    model: str = ""
    """The model's name alone, for sentences."""


class _Side(NamedTuple):
    """One model's answer to a case, as cards.html draws it.

    Attributes:
        name: Its heading.
        badges: Its status and its flags.
        text: The answer's words, or the error. None if the case was not run, or has only scores or
            only tool calls.
        tool_calls: Its calls, as pieces of their readable text, and whether each is highlighted.
        reasons: A line for each score and criterion.
        columns: The answer's own columns, each as its name and its text.
        call: The latency, the tokens and the cost.
        details: The texts that are hidden at first, each as its title and its text.
        pieces: If a part of the text is highlighted, its pieces, and whether each is.
        as_markdown: Whether the text is rendered, as in the Markdown view.
        unsupported: The claims that its context does not support.
        marks_claims: Whether those claims are what `pieces` highlights.
    """

    name: Name
    badges: Sequence[_Badge]
    text: str | None = None
    tool_calls: Sequence[tuple[str, bool]] = ()
    reasons: Sequence[str] = ()
    columns: Sequence[tuple[str, str]] = ()
    call: str = ""
    details: Sequence[tuple[str, str]] = ()
    pieces: Sequence[tuple[str, bool]] = ()
    as_markdown: bool = False
    unsupported: Sequence[Claim] = ()
    marks_claims: bool = False


def default_view(run: Run, *, by_votes: bool) -> View:
    """Open-ended answers are read as their users would see them, and others as a scorer did."""
    has_right_answers = run.dataset.columns.expected or run.dataset.has_checks
    return "Text" if has_right_answers and not by_votes else "Markdown"


def pair_card(
    pair: CasePair,
    names: Sequence[Name],
    view: View,
    link: dict[str, str] | None,
    votes: Sequence[VoteLine] = (),
    *,
    with_scores: bool = True,
) -> None:
    """Show a case with the answers of A and B, as `case_card` does."""
    case_card(pair.case, [pair.a, pair.b], names, view, link, votes, with_scores=[with_scores] * 2)


def case_card(
    case: Case,
    results: Sequence[Sequence[Result]],
    names: Sequence[Name],
    view: View,
    link: dict[str, str] | None,
    votes: Sequence[VoteLine] = (),
    *,
    with_scores: Sequence[bool],
    spans: Callable[[str], list[Span]] | None = None,
) -> None:
    """Show a case with each run's answer side by side, and the votes on them.

    Without a `link` to it, it is shown in full. `with_scores` is False for a run where "unscored"
    would mean nothing. In the Text view, the pieces of an answer that `spans` finds are highlighted.
    """
    limit = _MAX_CHARS_IN_LIST if link else None
    in_full = not link
    sides = []
    for name, repeats, is_scored in zip(names, results, with_scores, strict=True):
        side = _side(name, repeats, in_full=in_full, spans=spans if view == "Text" else None)
        sides.append(side if is_scored else _without_status(side))
    if view == "Differences":
        sides = _with_call_differences(_with_differences(sides, limit))
    elif view == "Markdown":
        sides = [side._replace(as_markdown=True) for side in sides]
    asked = case.question
    own_columns = {name for side in sides for name, _ in side.columns}
    shared = [context for context in asked.contexts if context[0] not in own_columns]
    show.card(
        "side_by_side",
        heading=_heading(case, in_full=in_full),
        link=link,
        case=case,
        asked=asked.with_contexts(shared),
        # Where one answer has a context of its own, the case's is that of the other answers.
        sides=[_with_contexts(side, asked.contexts, own_columns) for side in sides],
        votes=votes,
        limit=limit,
    )


def _with_differences(sides: Sequence[_Side], limit: int | None) -> list[_Side]:
    """Mark how each answer differs from the first, and how the first differs from the next."""
    marked = list(sides)
    texts = [(side.text or "")[:limit] for side in sides]
    for index in range(1, len(sides)):
        if not texts[0].strip() or not texts[index].strip():
            continue
        of_first, of_other = word_diff(texts[0], texts[index])
        reasons = sides[index].reasons
        if is_too_long_to_diff(texts[0]) or is_too_long_to_diff(texts[index]):
            reasons = [_ONLY_START_COMPARED, *reasons]
        marked[index] = sides[index]._replace(pieces=of_other, reasons=reasons, marks_claims=False)
        if marked[0].marks_claims or not marked[0].pieces:
            marked[0] = sides[0]._replace(pieces=of_first, marks_claims=False)
    return marked


def _with_call_differences(sides: Sequence[_Side]) -> list[_Side]:
    """Mark the differences between the sides' tool calls, in the way that those of words are."""
    if not any(side.tool_calls for side in sides):
        return list(sides)
    marked = list(sides)
    texts = ["".join(piece for piece, _ in side.tool_calls) for side in sides]
    for index in reversed(range(1, len(sides))):
        of_first, of_other = word_diff(texts[0], texts[index])
        if texts[index]:
            marked[index] = sides[index]._replace(tool_calls=of_other)
        if texts[0]:
            marked[0] = sides[0]._replace(tool_calls=of_first)
    return marked


def _without_status(side: _Side) -> _Side:
    unscored = _STATUS_BADGES["unscored"]
    return side._replace(badges=[badge for badge in side.badges if badge != unscored])


def _with_contexts(side: _Side, contexts: Sequence[tuple[str, str]], names: set[str]) -> _Side:
    lacking = names - {name for name, _ in side.columns}
    return side._replace(
        columns=[*side.columns, *(each for each in contexts if each[0] in lacking)]
    )


def result_card(case: Case, name: Name, results: Sequence[Result]) -> None:
    """Show a case beside one model's answer."""
    # No link leads from this card to a fuller one, so it holds every column and reason.
    side = _side(name, results, in_full=True)
    heading = _heading(case, in_full=True)
    own_columns = {name for name, _ in side.columns}
    asked = case.question
    asked = asked.with_contexts(each for each in asked.contexts if each[0] not in own_columns)
    show.card(
        "single", heading=heading, case=case, asked=asked, side=side, limit=_MAX_CHARS_IN_LIST
    )


def trial_side(name: str, result: Result | None, state: str, *, is_scored: bool) -> _Side:
    """Describe a variant's answer for the macro `trial_row`. `state` says what it still awaits."""
    waiting = [_Badge(state, "plain")] if state else []
    if result is None or (state and result.answer.output is None):
        return _Side(Name(name), waiting)
    side = _side(Name(name), [result], in_full=False)._replace(call="")
    if state or not is_scored:
        side = _without_status(side)
    return side._replace(badges=[*side.badges, *waiting])


def _heading(case: Case, *, in_full: bool) -> str:
    chars = 200 if in_full else 40
    in_question = case.parts.columns
    columns = [
        f"{name}: {clip(text, chars)}"
        for name, text in case.metadata.items()
        if text and name not in in_question
    ]
    hidden = len(columns) - _MAX_COLUMNS_IN_HEADING
    if hidden > 0 and not in_full:
        columns[_MAX_COLUMNS_IN_HEADING:] = [count(hidden, "more column")]
    return " · ".join([f"Case {case.id}", *columns])


def _side(
    name: Name,
    results: Sequence[Result],
    *,
    in_full: bool,
    spans: Callable[[str], list[Span]] | None = None,
) -> _Side:
    """Describe a model's answer. Among repeats, it is the first that did not pass."""
    if not results:
        return _Side(name, [_Badge("not run", "plain")])
    not_passed = [result for result in results if result.status != "passed"]
    shown = not_passed[0] if not_passed else results[0]
    other_repeats = [result for result in results if result is not shown]
    output = shown.answer.output
    reasons = reason_lines(shown)
    if not in_full:
        reasons = [clip(reason, _MAX_REASON_CHARS) for reason in reasons]
    unsupported = shown.unsupported_claims
    words, calls = words_and_call_lines(output or "")
    found = spans(output) if spans and output and words else []
    found = [(start, end) for start, end in found if end <= len(words or "")]
    of_claims = claim_spans(words, unsupported) if words and not found else []
    text = words if output else answer_text(shown.answer)
    return _Side(
        name=name,
        badges=_badges(shown, results),
        text=text if _has_text(shown) else None,
        tool_calls=[(calls, False)] if calls else (),
        reasons=reasons,
        columns=[
            (column, _column_text(text))
            for column, text in shown_columns(shown.answer)
            if text or unsupported  # An empty context must not be taken for the case's.
        ],
        call=call_text(shown),
        details=folded_details(shown, other_repeats),
        pieces=marked_spans(words, found or of_claims) if words and (spans or of_claims) else (),
        unsupported=unsupported,
        marks_claims=bool(of_claims),
    )


def _column_text(cell: str) -> str:
    """Write a list of passages as paragraphs, and a list of single words, such as ids, on a line."""
    items = passages(cell)
    are_words = all(item.isascii() and len(item.split()) == 1 for item in items)
    return (", " if are_words else "\n\n").join(items)


def _badges(shown: Result, repeats: Sequence[Result]) -> list[_Badge]:
    badges = [_STATUS_BADGES[shown.status]]
    for name, score in shown.scores.items():
        if score.source == "file" and score.extracted and not score.beside:
            badges.append(_Badge(f"{clip(name, 30)}: {clip(score.extracted, 20)}", "plain"))
    if shown.original_scores:
        badges.append(_Badge("corrected", "warning"))
    # The calls themselves are shown, and are nothing to warn of.
    badges += [_Badge(flag, "warning") for flag in shown.flags if flag != TOOL_CALL]
    if len(repeats) > 1:
        statuses = Counter(result.status for result in repeats)
        counts = ", ".join(f"{times} {status}" for status, times in statuses.items())
        badges.append(_Badge(f"repeats: {counts}", "plain"))
    if shown.answer.cached:
        badges.append(_Badge("cached", "plain"))
    return badges


def _has_text(result: Result) -> bool:
    """Return False for a file's score of an answer that the file does not hold."""
    from_file = any(score.source == "file" for score in result.scores.values())
    return not from_file or result.answer.output != "" or "empty" in result.flags
