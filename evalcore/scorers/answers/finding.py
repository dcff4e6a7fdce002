"""The one step that finds the answer which an output states."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from evalcore.records.text import fold
from evalcore.records.thinking import without_thinking
from evalcore.scorers.answers import phrasing
from evalcore.scorers.answers.markup import unwrap, without_markup
from evalcore.scorers.answers.passages import (
    LIST_ITEM,
    MAX_PASSAGE_CHARS,
    Passage,
    sentences_of,
    split_sentences,
)
from evalcore.scorers.parsing.json_values import json_values
from evalcore.scorers.parsing.keywords import Keywords
from evalcore.scorers.parsing.normalization import normalise

_MAX_STATEMENTS = 20
_EDGE_CHARS = 20_000
_AROUND_STATEMENT_CHARS = 4_000
"""Of a longer output, this much of the start and of the end is read."""
_LONG_REASONING_CHARS = 500
_LOOP_CHARS = 60
_OPENS_TAG = re.compile("<(answer|final_answer|solution|final|label)>", re.IGNORECASE)
_TAG = re.compile(
    _OPENS_TAG.pattern + r"((?:(?!<\1>).){0,4000}?)(?:</\1>|\Z)",
    re.IGNORECASE | re.DOTALL,
)
_BOX = re.compile(r"\\(?:boxed|fbox) ?\{")
_BRACE = re.compile(r"\\.|[{}]")
_BOXED_BRACKETS = re.compile(r"[()\[\]{}<> ]*(?=\})")
_BETWEEN_BOXES = re.compile(r"(?:[\s$,]|\\[()])*(and|or|,)(?:[\s$]|\\[()])*")
_BLOCK_QUOTE = re.compile(r"^> (?=[\w*]|\(\w)", re.MULTILINE)
_OPENS_BLOCK = re.compile(r"\\\[|\$\$|[{\[](?:.*[,{\[])?")
_OPENS_REASONING = re.compile(r"(?:let's|let us|let me|to |first\b|we |step \d)", re.IGNORECASE)
_SHOWS_REASONING = re.compile(r"step[ -]by[ -]step|\bstep \d|\blet's\b|\blet me\b", re.IGNORECASE)
_ENDS_WHOLE = re.compile(r"(?:[.!?。*`$%|\d]|\\[\])]|[.!?][\"')]+|[\u2600-\U0001faff])\Z")
_ENDS_WITH_RESULT = re.compile(r"= ?\$?-?[\d.,]+ ?[\w/]+(?: \w+){0,2}\Z")
_BARE_LINE = re.compile(r"(?:[^\W\d][\w ]{0,30}: )?[^\s:]+|\([A-Z]\) .{1,60}")
"""A line with one option or one word, perhaps after a label, is an answer even with no full stop."""
_TAKES_BACK_KEYS = frozenset(phrasing.TAKES_BACK_KEYS)
_KEYWORDS = Keywords([*phrasing.MARKERS, *phrasing.ANSWER_BEFORE_KEYS, *phrasing.TAKES_BACK_KEYS])


class _Statement(NamedTuple):
    """An answer that an output states, with the place where it does so."""

    start: int
    written: str
    weak: bool = False
    """Whether it counts only where there is no other."""


class Output:
    """A model's output, read for its answer.

    `written` leaves out its thinking. `text` is also normalised, and lacks what it takes back.
    """

    def __init__(self, output: str, *, cut_off: bool = False) -> None:
        """`cut_off` says that the reply reached its cap on tokens."""
        self._cut_off = cut_off
        self.written = text = without_thinking(output)
        if len(text) > 2 * _EDGE_CHARS:
            text = _abridged(text)
        text = normalise(text)
        if ">" in text and (text.startswith("> ") or "\n> " in text):
            text = _BLOCK_QUOTE.sub("", text)
        self.text = _after_last_correction(_before_next_question(text))

    @cached_property
    def statements(self) -> list[Passage]:
        """The answers that it states, with the one that counts first.

        Tags and JSON fields come first, then the last statement, and a supposition last. A reader
        goes on to the next statement only if one holds nothing of the kind that it looks for.
        """
        text = self.text
        if enclosed := _tagged(text) or _json_field(text):
            inner = _statements_in(enclosed)
            return [*inner, Passage(enclosed[:MAX_PASSAGE_CHARS], stated=True)]
        return _statements_in(text) or _labelled_fields(text)

    @property
    def stated(self) -> Passage | None:
        """The stated answer that counts, if there is one."""
        return self.statements[0] if self.statements else None

    @cached_property
    def second_look(self) -> "Output | None":
        """What follows a "wait" or "actually" after the stated answer, unless it confirms that."""
        if self.stated is None:
            return None
        answer = self.stated.written.strip("$")
        rest = self.text[self.text.rfind(answer) + len(answer) :] if answer in self.text else ""
        cue = phrasing.RECONSIDERS.search(rest)
        if cue is None or phrasing.CONFIRMS.search(rest, cue.end()):
            return None
        return Output(rest[cue.end() :].lstrip(" ,.!"))

    @cached_property
    def sentences(self) -> list[Passage]:
        """Its sentences, without headings of sections, greetings, notes and checks."""
        sentences = sentences_of(phrasing.SECTION_HEADING.sub("", self.text) or self.text)
        kept = [
            sentence for sentence in sentences if not phrasing.ASIDE.match(sentence.written[:80])
        ]
        return kept or sentences

    @cached_property
    def breaks_off(self) -> bool:
        """Whether it stops in the middle of its reasoning, and so never comes to an answer."""
        if self.statements:
            return False
        if self._cut_off and len(self.sentences) > 1:
            return True
        if len(self.text) > 2 * _LOOP_CHARS and self.text.count(self.text[-_LOOP_CHARS:]) >= 3:
            return True  # It repeats itself until it is cut off.
        if _ENDS_WHOLE.search(self.text[-6:]) or len(self.sentences) < 3:
            return False
        last_line = without_markup(self.text[-MAX_PASSAGE_CHARS:].rpartition("\n")[2])
        if _ENDS_WITH_RESULT.search(last_line[-60:]) or _BARE_LINE.fullmatch(last_line):
            return False
        return len(self.text) > _LONG_REASONING_CHARS or bool(_SHOWS_REASONING.search(self.text))


def what_follows(text: str, start: int = 0) -> str:
    """The rest of the line after a phrase such as "Answer:", or the block that opens there."""
    text = text[start:]
    if filler := phrasing.FILLER.match(text):
        text = text[filler.end() :]
    if text.startswith("```"):
        return text[3:].partition("```")[0].split("\n", 1)[-1].strip()
    line, _, rest = text.partition("\n")
    if _OPENS_BLOCK.fullmatch(line.strip()) or (LIST_ITEM.match(line) and LIST_ITEM.match(rest)):
        return text.partition("\n\n")[0].strip()
    return line.strip()


def _before_next_question(text: str) -> str:
    question = phrasing.NEXT_QUESTION.search(text) if ":" in text else None
    if question and _statements_in(text[: question.start()]):
        return text[: question.start()].rstrip()
    return text


def _after_last_correction(text: str) -> str:
    if text.startswith(("{", "```")):
        return text
    positions = [at for key, at in _KEYWORDS.found_in(text).items() if key in _TAKES_BACK_KEYS]
    if not positions:
        return text
    start = max(0, min(positions) - phrasing.MOST_CHARS_BEFORE_KEY)
    corrections = list(phrasing.TAKES_BACK.finditer(text, start))
    if not corrections:
        return text
    return text[corrections[-1].end() :].lstrip(" ,.!:\n") or text


def _tagged(text: str) -> str | None:
    """The text in the last tag such as <answer> that is not empty."""
    if "<" not in text:
        return None
    for _, content in reversed(_TAG.findall(text)):
        if content.strip():
            return str(content.strip())
    return None


def _json_field(text: str) -> str | None:
    """The value of a field such as "answer" in the last JSON object that has one."""
    if "{" not in text or '":' not in text:
        return None
    for value in reversed(json_values(text)):
        if not isinstance(value, dict):
            continue
        fields = {fold(key): item for key, item in value.items()}
        for name in phrasing.ANSWER_FIELDS:
            if name in fields:
                answer = fields[name]
                if not isinstance(answer, str):
                    answer = json.dumps(answer, ensure_ascii=False)
                return normalise(answer) or "none"
    return None


def _statements_in(text: str) -> list[Passage]:
    """The stated answers, with the strong before the weak and the later before the earlier."""
    statements = [*_boxed(text), *_marked(text)]
    statements.sort(key=lambda statement: (statement.weak, -statement.start))
    return [Passage(statement.written, stated=True) for statement in statements]


def _boxed(text: str) -> list[_Statement]:
    """The contents of each \\boxed{}. Boxes that are joined by "and" or "or" are one statement."""
    if "\\" not in text:
        return []
    statements: list[_Statement] = []
    previous_end = 0
    for box in list(_BOX.finditer(text))[-_MAX_STATEMENTS:]:
        end = _closing_brace(text, box.end())
        if end is None or not text[box.end() : end].strip():
            continue
        written = f"${text[box.end() : end].strip()}$"
        joint = _BETWEEN_BOXES.fullmatch(text, previous_end, box.start()) if statements else None
        if joint:
            word = " or " if joint[1] == "or" else ", "
            written = statements.pop().written[:-1] + word + written[1:]
        statements.append(_Statement(box.end(), written))
        previous_end = end + 1
    return statements


def _closing_brace(text: str, start: int) -> int | None:
    if (brackets := _BOXED_BRACKETS.match(text, start, start + 200)) and brackets[0]:
        return brackets.end()  # An answer made of brackets need not be balanced.
    depth = 1
    for brace in _BRACE.finditer(text, start, start + MAX_PASSAGE_CHARS):
        if brace[0] == "{":
            depth += 1
        elif brace[0] == "}":
            depth -= 1
        if depth == 0:
            return brace.start()
    return None


def _marked(text: str) -> Iterator[_Statement]:
    """What follows "the answer is" and its equivalents, or stands before "is the answer"."""
    found = _KEYWORDS.found_in(text)
    for key, position in found.items():
        if pattern := phrasing.MARKERS.get(key):
            start = max(0, position - phrasing.MOST_CHARS_BEFORE_KEY)
            for marker in list(pattern.finditer(text, start))[-_MAX_STATEMENTS:]:
                if statement := _after_marker(text, marker):
                    yield statement
    has_noun = "answer" in found or "option" in found or "choice" in found
    if has_noun and not found.keys().isdisjoint(phrasing.ANSWER_BEFORE_KEYS):
        for marker in list(phrasing.ANSWER_BEFORE.finditer(text))[-_MAX_STATEMENTS:]:
            clause = re.split(
                r"[,:;] |\b(?i:so|thus|that) ", _sentence_before(text, marker.start())
            )
            if clause[-1].lower() not in ("", "this", "that", "it", "which", "what"):
                yield _Statement(marker.start(), clause[-1], weak=True)


def _after_marker(text: str, marker: re.Match[str]) -> _Statement | None:
    rest = text[marker.end() : marker.end() + MAX_PASSAGE_CHARS]
    written = _first_sentence(what_follows(rest))
    if written.endswith(":"):  # As in "The answer is the following list:".
        written = _first_sentence(what_follows(rest, rest.index(written) + len(written)))
    answer, before = unwrap(written), _sentence_before(text, marker.start())
    if not answer or answer.endswith("?") or phrasing.POINTS_BACK.search(before):
        return None
    if phrasing.COMMENT.match(answer) and len(answer.split()) > 2:
        return None
    has_more = len(rest) > len(written) + 20
    if marker.start() < 10 and has_more and _OPENS_REASONING.match(answer):
        return None  # "Answer:" is only the heading of the whole reply.
    is_supposed = bool(phrasing.SUPPOSES.search(before))
    if "would" in marker[0]:
        is_supposed |= bool(phrasing.OTHER_CASE.match(before) or phrasing.CONDITION.search(answer))
    is_unreal = "would" in marker[0] and marker.start() > len(before)
    if is_supposed and (has_more or is_unreal or "otherwise" in answer):
        return None
    return _Statement(marker.start(), written, weak=is_supposed)


def _first_sentence(text: str) -> str:
    """The first sentence of a line. A block of several lines is kept whole."""
    return text if "\n" in text or not text else split_sentences(text)[0]


def _sentence_before(text: str, end: int) -> str:
    line = text[max(0, end - 200) : end].rpartition("\n")[2]
    return re.split(r"[.!?] ", line)[-1]


def _labelled_fields(text: str) -> list[Passage]:
    """A field such as "Label: spam", if it opens the output or is among its last lines."""
    if ":" not in text:
        return []
    last_lines = "\n".join(text.rsplit("\n", 3)[-3:])
    fields = list(phrasing.CLOSING_FIELD.finditer(text, len(text) - len(last_lines)))
    field = fields[-1] if fields else phrasing.OPENING_FIELD.match(text)
    written = _first_sentence(what_follows(text, field.end())) if field else ""
    return [Passage(written[:MAX_PASSAGE_CHARS], stated=True)] if written else []


def _abridged(text: str) -> str:
    """Cut a very long output down to its start, its end, and the last answer stated in between."""
    start, end = _EDGE_CHARS, len(text) - _EDGE_CHARS
    keys = _KEYWORDS.found_in(text)
    patterns = [_BOX, _OPENS_TAG, *(each for key, each in phrasing.MARKERS.items() if key in keys)]
    places = [match.start() for pattern in patterns for match in pattern.finditer(text)]
    place = max((place for place in places if place < end), default=0)
    around_it = (place - _AROUND_STATEMENT_CHARS, place + _AROUND_STATEMENT_CHARS)
    pieces = [(0, start), around_it, (end, len(text))]
    kept, reached = "", 0
    for first, last in pieces:
        kept += ("\n" if first > reached else "") + text[max(first, reached) : last]
        reached = max(reached, last)
    return kept
