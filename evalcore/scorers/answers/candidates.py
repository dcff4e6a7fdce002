"""What an output might mean as its answer, and the outcome that follows."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from evalcore.records.results import Score
from evalcore.records.text import clip, quoted
from evalcore.scorers.answers.finding import Output
from evalcore.scorers.answers.passages import Passage, content_words

IN_PASSING = "is only mentioned in passing"
_MAX_SENTENCES = 12
_BARE_WORDS = 3


class Candidate(NamedTuple):
    """Something that an output gives, and whether it equals the expected answer."""

    text: str
    right: bool | None
    doubt: str = ""
    """If `right` is None, why. It completes a sentence whose subject is `text`."""


def settle(candidates: Sequence[Candidate], expected: str) -> Score:
    """Pass if every candidate is right, fail if none can be, and otherwise say why neither holds."""
    wanted = quoted(expected)
    if not candidates:
        return Score.of(False, f"Gives no answer; expected {wanted}.")
    texts = list(dict.fromkeys(candidate.text for candidate in candidates))
    extracted = clip(", ".join(texts), 200)
    outcomes = _outcomes(candidates)
    if outcomes in ({True}, {False}):
        reason = f"Found {quoted(extracted)}; expected {wanted}."
        return Score.of(True in outcomes, reason, extracted)
    doubtful = [candidate for candidate in candidates if candidate.right is None]
    if doubtful:
        why = f"{quoted(doubtful[0].text)} {doubtful[0].doubt}"
    else:
        why = f"there are several candidates ({', '.join(map(quoted, texts[:5]))})"
    return Score.cannot_tell(f"Cannot tell: {why}. Expected {wanted}.", extracted)


Reader = Callable[[Passage], list[Candidate]]
"""Finds the candidates of one kind of answer in a passage."""


def stated_candidates(output: Output, read: Reader) -> list[Candidate] | None:
    """The candidates in the stated answer that counts.

    The list is empty if that statement declines to answer. It is None if no statement holds any.
    """
    for statement in output.statements:
        if candidates := read(statement):
            return candidates
        if statement.declines:
            return []
    return None


def value_candidates(output: Output, question: str, read: Reader) -> list[Candidate]:
    """The candidates for a number or a date, of which reasoning mentions many.

    Without a statement, the answer is in the last sentence that has a value, unless the output
    opens with its answer, or has it in bold, and then explains it.
    """
    stated = stated_candidates(output, read)
    if stated is not None:
        return stated
    sentences = output.sentences
    if not sentences or (sentences[-1].declines and sentences[-1].text.casefold() != "none"):
        return []
    opening = sentences[0]
    first = read(opening)
    for closing in reversed(sentences[1:][-_MAX_SENTENCES:]):
        if last := read(closing):
            break
    else:
        closing, last = opening, first
    is_bare = len(opening.text.split()) <= _BARE_WORDS and "=" not in opening.text
    is_bare = is_bare and not output.text.startswith(("- ", "* ", "• ", "1. "))
    if output.breaks_off and not closing.concludes:
        return first if is_bare else []
    may_be_remark = not closing.concludes and "=" not in closing.text
    bold = _last_with_bold_value(sentences, read) if may_be_remark else None
    if bold is not None and bold is not closing:
        lead = _lead(bold, closing, question)
        if lead > 0:
            return read(bold)
        if lead == 0:
            return read(bold) + last
    if not first or _outcomes(first) == _outcomes(last):
        return last
    if is_bare:
        return first + last if closing.concludes else first
    repeats_question = all(candidate.text in question for candidate in first)
    if closing.concludes or "=" in opening.text or repeats_question:
        return last
    lead = _lead(opening, closing, question)
    if lead > 1:
        return first
    if lead < 0 or "=" in output.text or len(sentences) > 3:
        return last
    return first + last


def _lead(sentence: Passage, closing: Passage, question: str) -> int:
    """How many more of the question's words a sentence repeats than the closing one does."""
    asked = content_words(last_question(question))
    return sentence.shared_with(asked) - closing.shared_with(asked)


def _last_with_bold_value(sentences: list[Passage], read: Reader) -> Passage | None:
    """The last sentence that has a value in bold, other than in a label such as "Day 2:"."""
    for sentence in reversed(sentences[-_MAX_SENTENCES:]):
        for part in sentence.bold:
            is_label = part.endswith(":") or sentence.written.startswith(f"**{part}**:")
            if not is_label and read(Passage(part)):
                return sentence
    return None


def _outcomes(candidates: Sequence[Candidate]) -> set[bool | None]:
    return {candidate.right for candidate in candidates}


def last_question(prompt: str) -> str:
    """The sentence of a prompt that asks the question, or else all of it."""
    head, mark, _ = prompt.rpartition("?")
    return head.rpartition("\n")[2].rpartition(". ")[2] if mark else prompt


def rank(score: Score) -> tuple[bool, bool, float]:
    """A key that ranks a pass highest, then an unscored answer, and then a fail.

    An output that may equal one accepted answer has not failed by differing from another.
    """
    return bool(score.passed), score.score is None, score.score or 0.0
