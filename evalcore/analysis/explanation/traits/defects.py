"""Finding answers that stop in the middle, and answers that go round in a loop."""

import re

from evalcore.analysis.explanation.traits.answers import (
    HIDDEN,
    UNSPACED,
    code_blocks,
    is_json,
    prose_of,
)
from evalcore.analysis.found_cases import Span

_ENDING_CHARS = 40
_MIN_WORDS = 3
_MIN_UNSPACED_CHARS = 12
_UNSPACED_END = re.compile(f"[{UNSPACED}]$")
_SENTENCE_END = re.compile(r"[^\W\d]{2}[.!?]\s|[。！？]")
_DANGLING = re.compile(r"(?:[,，、(]|\s(?:the|an?|and|or|but|of|because|which|your|their))$")
_CHOICE = re.compile(r"(?:is|option|answer|:) a$", re.IGNORECASE)
_LIST_ITEM = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s")
_NEEDS_NO_STOP = re.compile(
    r"^\s*[#|>]|[=@]|#\w+$|://|www\.|\banswer(?: is\b|:)|[:：][^:：]{1,30}$|答案", re.IGNORECASE
)

_SENTENCE = re.compile(r"[^.!?。！？\n]{8,}")
_LETTERS = re.compile(r"[^\W\d_]{2}")
_RUN_ON_CHARS = 60
_PROBE_CHARS = 16
_WORD_LOOP_TURNS = 4


def ending(text: str) -> list[Span]:
    """Return the span of an answer's last few words."""
    end = len(text.rstrip())
    return [(max(0, end - _ENDING_CHARS), end)] if end else []


def looks_cut_off(text: str) -> bool:
    """Return whether an answer stops inside a block of code, a JSON value or a sentence.

    Many complete answers have no full stop: a label, a number, a list, a poem or a signature. So a
    missing one counts only where the answer's other sentences have theirs.
    """
    text = text.rstrip()
    if is_json(text):
        return text.count("{") > text.count("}") and not text.endswith("}")
    if not text or not (text[-1].isalpha() or text[-1] in ",，、(" or "```" in text):
        return False
    if blocks := code_blocks(text):
        last = blocks[-1]
        if last.end() == len(text):
            return not text.endswith(last[1])
    earlier, _, line = prose_of(text)[-2000:].rpartition("\n")
    return _stops_in_sentence(earlier.rstrip(), line)


def _stops_in_sentence(earlier: str, line: str) -> bool:
    """Return whether an answer's last line is unfinished, given the text that comes before it."""
    words = line.split()
    if len(words) >= _MIN_WORDS and _DANGLING.search(line[-12:]) and not _CHOICE.search(line[-12:]):
        return True
    if not line[-1:].isalpha() or _NEEDS_NO_STOP.search(line[-200:]):
        return False
    if _UNSPACED_END.search(line[-1]):
        is_sentence = len(line) >= _MIN_UNSPACED_CHARS
    else:
        # A short line that ends in a name is more likely a signature or a label.
        is_sentence = len(words) >= (_MIN_WORDS if words[-1].islower() else 2 * _MIN_WORDS)
    if not is_sentence:
        return False
    if _SENTENCE_END.search(line):
        return True
    stops = ".!?。！？" if _LIST_ITEM.match(line) else f".!?。！？:：{HIDDEN}"
    return earlier.endswith(tuple(stops))


def loops(prose: str) -> list[Span]:
    """Find the first place where an answer repeats what it has just said.

    A sentence that merely comes up twice is no loop, since that happens in any long text.
    """
    sentences = [sentence.strip() for sentence in _SENTENCE.findall(prose)]
    if len(set(sentences)) < len(sentences) and (repeats := _repeated_sentences(sentences)):
        matches = list(_SENTENCE.finditer(prose))
        return [(matches[repeats[0]].start(), matches[repeats[-1]].end())]
    for sentence in sentences:
        if len(sentence) >= _RUN_ON_CHARS and (turns := _repeated_words(sentence)):
            start = prose.find(turns)
            return [(start, start + len(turns))]
    return []


def _repeated_sentences(sentences: list[str]) -> list[int]:
    """Return the indexes of the first repeats: of one sentence twice more, or of a run of them."""
    last_seen: dict[str, int] = {}
    repeats: list[int] = []
    period = 0
    for index, sentence in enumerate([*sentences, ""]):
        if repeats and sentence == sentences[index - period] and _is_wording(sentence):
            repeats.append(index)
        elif len(repeats) >= max(period, 2):
            return repeats
        elif sentence in last_seen and _is_wording(sentence):
            repeats, period = [index], index - last_seen[sentence]
        else:
            repeats = []
        last_seen[sentence] = index
    return []


def _is_wording(text: str) -> bool:
    """Return whether a text is words. Rows of a table, and hidden code, may be alike by nature."""
    return "|" not in text and HIDDEN not in text and _LETTERS.search(text) is not None


def _repeated_words(sentence: str) -> str:
    """Return the first turns of a loop that ends a sentence, or nothing if there is none."""
    start = len(sentence) - 2 * _PROBE_CHARS
    before = sentence.rfind(sentence[start : start + _PROBE_CHARS], 0, start + _PROBE_CHARS - 1)
    if before < 0:
        return ""
    turns = sentence[before:start] * _WORD_LOOP_TURNS
    return turns if turns in sentence and _is_wording(turns) else ""
