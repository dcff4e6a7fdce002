"""Splitting an output into sentences, and the words that they share with the question."""

import re
from dataclasses import dataclass
from functools import cached_property

from evalcore.scorers.answers import phrasing
from evalcore.scorers.answers.markup import BOLD, unwrap, without_markup
from evalcore.scorers.answers.phrasing import COMPLEMENT, FUNCTION_WORDS
from evalcore.scorers.parsing.words import tokens

MAX_PASSAGE_CHARS = 4000
"""No answer is longer, and the limit keeps every rule quick on an endless output."""
_STEM_CHARS = 5
_SENTENCE_END = re.compile(
    r"[.!?。](?:(?<=。)|[\"')\]*_`]{0,4} +(?![a-z])|(?<=[!?])(?=[^\x00-\u2fff]))"
)
_ABBREVIATION = re.compile(
    r"(?:\A[A-Z]|\b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|vs|approx|Rs|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec)"
    r"|\be\.g|\bi\.e|\.[A-Z]|\. [A-Z]|\b(?!Option|Choice|Answer)[A-Z][a-z]+ [A-Z])\Z"
)
_CONTINUES = re.compile(
    r"[A-Z]\. ?[A-Z]|(?:Januar|Februar|März|April|Mai|Juni|Juli|August|September|Oktober|November"
    r"|Dezember) \d"
)
"""After a full stop: another initial, or the month of a German date."""
_TURN = re.compile(r"[,;] (?:and )?(?:so|therefore|thus|hence|but)\b")
LIST_ITEM = re.compile(r" *(?:[-*•]|\d{1,3}[.)]|\(\d{1,3}\)) +(?=\S)")
_LINE_OPENING = re.compile(rf"#+ |{LIST_ITEM.pattern}|\**Step \d+\b[:.]?\**:? ?", re.IGNORECASE)


@dataclass(frozen=True)
class Passage:
    """A stated answer, or a sentence of an output."""

    written: str
    """The text with its markup."""
    stated: bool = False
    """Whether the output says that this is its answer."""

    @cached_property
    def text(self) -> str:
        """The text without markup, enclosing quotation marks or a closing full stop."""
        return unwrap(without_markup(self.written))

    @cached_property
    def bold(self) -> list[str]:
        """The parts in bold."""
        return [without_markup(part) for part in BOLD.findall(self.written)]

    @property
    def concludes(self) -> bool:
        """Whether it has a word such as "therefore"."""
        if phrasing.OPENS_CONCLUSION.match(self.text):
            return True
        return self._holds(phrasing.CONCLUDES, phrasing.CONCLUDES_KEYS)

    @property
    def declines(self) -> bool:
        """Whether it says that no answer can be given."""
        if phrasing.ONLY_DECLINES.match(self.text):
            return True
        return self._holds(phrasing.DECLINES, phrasing.DECLINES_KEYS)

    def _holds(self, pattern: re.Pattern[str], keys: tuple[str, ...]) -> bool:
        has_key = any(map(self.text.lower().__contains__, keys))
        return has_key and bool(pattern.search(self.text))

    @cached_property
    def main_clause_start(self) -> int:
        """Where its last "so" or "but" ends. What comes before that only leads up to the answer."""
        return max((turn.end() for turn in _TURN.finditer(self.text)), default=0)

    def shared_with(self, question_words: set[str]) -> int:
        """How many of the question's words it repeats. The sentence that answers repeats many."""
        return len(content_words(self.text) & question_words)


def content_words(text: str) -> set[str]:
    """The words that carry meaning, cut short so that "makes" and "make" are one."""
    words = tokens(text[-MAX_PASSAGE_CHARS:].casefold())
    return {word.removesuffix("s")[:_STEM_CHARS] for word in words if word not in FUNCTION_WORDS}


def short_answer(passage: Passage) -> str:
    """What follows "is" in a passage, or else all of it."""
    complement = COMPLEMENT.search(passage.text)
    if complement is None:
        return passage.text
    return complement[1].strip(" .") or passage.text


def split_sentences(line: str) -> list[str]:
    """The sentences of one line."""
    sentences, start = [], 0
    for end in _SENTENCE_END.finditer(line):
        if end[0].startswith("."):
            before = line[max(start, end.start() - 30) : end.start()]
            if _ABBREVIATION.search(before) or _CONTINUES.match(line, end.end()):
                continue
        sentences.append(line[start : end.end()].strip())
        start = end.end()
    if rest := line[start:].strip():
        sentences.append(rest)
    return sentences


def _is_lone_number(line: str, text: str) -> bool:
    """Whether a text opens with its answer, as in "42. That is 6 times 7", and not with a list."""
    return bool(re.match(r"\d+\. ", line)) and text.startswith(line) and "\n2. " not in text


def sentences_of(text: str) -> list[Passage]:
    """Every sentence of a text, without the numbers of steps and the marks of lists."""
    sentences = []
    for line in filter(None, text.split("\n")):
        opening = _LINE_OPENING.match(line)
        if opening and not _is_lone_number(line, text):
            line = line[opening.end() :]
        if line.strip() not in ("\\[", "\\]", "$$", "---") and not line.startswith("```"):
            sentences += [Passage(part[-MAX_PASSAGE_CHARS:]) for part in split_sentences(line)]
    return sentences
