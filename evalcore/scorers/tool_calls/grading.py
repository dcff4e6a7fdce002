"""Grading one answer in a dataset that expects tool calls, and perhaps words in other cases."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from evalcore.datasets.expected_calls import UnreadableCallError, expected_calls, tool_names
from evalcore.datasets.recorded_calls import listed_names
from evalcore.records.call_failures import CallFailure
from evalcore.records.call_reading import Calls
from evalcore.records.call_syntax import decode
from evalcore.records.calls import CUT_OFF, REFUSAL
from evalcore.records.cell_values import nested_value
from evalcore.records.datasets import Case
from evalcore.records.results import CALL_AS_TEXT, Answer, Score
from evalcore.records.text import count, listing, quoted, valid_unicode
from evalcore.records.tool_calls import Tool
from evalcore.scorers.answers.candidates import rank
from evalcore.scorers.tool_calls.expected_lists import with_literal_lists
from evalcore.scorers.tool_calls.matching import CallMatcher, Fault
from evalcore.scorers.tool_calls.written_calls import WrittenCalls, written_calls

_MAX_REASONS = 3
GradeWords = Callable[[Case, Answer], Score | None]


def grade_calls(
    case: Case,
    answer: Answer,
    grade_words: GradeWords,
    *,
    ordered: bool = False,
    loose_text: bool = False,
    words_are_names: bool = False,
) -> Score:
    """Grade an answer against each accepted answer by its own kind, and keep the best grade.

    Args:
        case: A case that has an expected answer.
        answer: What the model gave.
        grade_words: Grades an answer without calls against expected words.
        ordered: Whether the calls must come in the expected order.
        loose_text: Whether texts in arguments are compared without letter case and spacing.
        words_are_names: Whether any single word that is expected is the name of a tool.
    """
    matcher = CallMatcher(case.tools, ordered=ordered, loose_text=loose_text)
    offered = tool_names(case)
    called = [call["name"] for call in answer.tool_calls]
    scores, texts = [], []
    for cell in case.answers:
        words = [] if cell.lstrip().startswith("[") else listed_names(cell)
        are_names = bool(words) and (words_are_names or not set(words).isdisjoint(called))
        try:
            expected = expected_calls(cell, words if are_names else offered)
        except UnreadableCallError as error:
            reason = f"The expected answer {quoted(cell)} cannot be read, because {error}."
            scores.append(Score.unscored(reason))
            continue
        if expected is None:
            texts.append(cell)
        else:
            scores.append(_grade_against_calls(matcher, cell, expected, answer))
    if texts:
        only_texts = replace(case, accepted=tuple(texts)) if scores else case
        scores.append(_grade_against_words(only_texts, answer, grade_words))
    best = max(scores, key=rank)
    # JSON can spell half of a surrogate pair in a name, and that could not be stored.
    return replace(best, reason=valid_unicode(best.reason))


def _given_calls(answer: Answer, tools: Sequence[Tool], expected: Calls) -> WrittenCalls:
    """The calls that an answer has made, or else those that it has written in its text."""
    calls = answer.tool_calls
    if not calls:
        return written_calls(answer.output or "", tools, expected)
    for call in calls:
        written = call["arguments"]
        if not isinstance(written, str):
            continue
        # A tag such as <tool_call> can hold sound JSON or XML of a form that is not known.
        if written.startswith("<") or (not call["name"] and decode(written) is not None):
            inside = written_calls(written, tools, expected)
            if inside.calls and len(calls) == 1:
                return inside
            return WrittenCalls(unclear=call["name"] or inside.unclear or written)
    return WrittenCalls(calls)


def _unclear_call(name: str) -> Score:
    return Score.cannot_tell(
        f"Cannot tell: the reply may be calling {quoted(name)}, but that cannot be read as a call "
        "for certain.",
        None,
    )


def _grade_against_calls(matcher: CallMatcher, cell: str, expected: Calls, answer: Answer) -> Score:
    if expected and CALL_AS_TEXT in answer.flags:
        reason = "The model was offered tools, and only wrote a call as text, which runs nothing."
        return _failed([Fault(CallFailure.MALFORMED, reason)], answer)
    given, unclear = _given_calls(answer, matcher.tools, expected)
    if unclear:
        return _unclear_call(unclear)
    expected = with_literal_lists(cell, expected, matcher.tools, given)
    if faults := matcher.faults(expected, given):
        return _failed(faults, answer)
    if not expected:
        return _grade_no_call(answer, has_tools=bool(matcher.tools))
    unrecorded = any(call["arguments"] is None for call in given)
    if unrecorded and any(call["arguments"] for call in expected):
        return Score.unscored("The right tools are named, but their arguments are not recorded.")
    called = listing(dict.fromkeys(call["name"] for call in expected), _MAX_REASONS)
    if all(call["arguments"] is None for call in expected):
        return Score.of(True, f"Called {called}, as expected. The arguments are not checked.")
    return Score.of(True, f"Called {called} with the expected arguments.")


def _grade_no_call(answer: Answer, *, has_tools: bool) -> Score:
    """Grade the lack of a call where none is expected. It counts only if it was the model's choice."""
    if CUT_OFF in answer.flags:
        doubt = "it was cut off, and might have gone on to call a tool"
    elif REFUSAL in answer.flags:
        doubt = "it was refused, so the model did not choose among its tools"
    elif not (answer.output or "").strip():
        doubt = "it is empty, which a fault could also have caused"
    elif not has_tools and _is_filled_list(answer.words):
        doubt = "it is a list of values, and [] may mean that this list should be empty"
    else:
        return Score.of(True, "Called no tool, as expected.")
    return Score.cannot_tell(f"Cannot tell: the reply has no call, but {doubt}.", None)


def _is_filled_list(text: str) -> bool:
    value = nested_value(text)
    return isinstance(value, list) and bool(value)


def _grade_against_words(case: Case, answer: Answer, grade_words: GradeWords) -> Score:
    calls = answer.tool_calls
    # Where the expected words themselves show a call, one in the answer is only shown too.
    if not calls and case.tools and not _expects_call_in_words(case):
        calls, unclear = written_calls(answer.output or "", case.tools)
        if unclear:
            return _unclear_call(unclear)
    if calls:
        called = listing(dict.fromkeys(call["name"] for call in calls), _MAX_REASONS)
        reason = f"Called {called}, and an answer in words is expected."
        return _failed([Fault(CallFailure.NEEDLESS_CALL, reason)], answer)
    score = grade_words(case, answer) or Score.unscored("The words could not be graded.")
    if score.passed is False:
        return replace(score, labels=None, failure_kind=CallFailure.WRONG_TEXT.value)
    return replace(score, labels=None)


def _expects_call_in_words(case: Case) -> bool:
    return any(written_calls(text, case.tools) != WrittenCalls() for text in case.answers)


def _failed(faults: list[Fault], answer: Answer) -> Score:
    """A failure of the first fault's kind, whose reason also gives the next few."""
    sentences = [fault.reason for fault in faults[:_MAX_REASONS]]
    if len(faults) > _MAX_REASONS:
        sentences.append(f"It has {count(len(faults) - _MAX_REASONS, 'more fault')}.")
    if CUT_OFF in answer.flags:
        sentences.insert(0, "The reply was cut off.")
    kind = faults[0].kind
    reason = f"{kind.capitalize()}: {' '.join(sentences)}"
    return Score(0.0, False, reason, failure_kind=kind.value)
