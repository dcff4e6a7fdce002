"""The forms in which ids and questions are compared between files."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Literal, get_args

from evalcore.datasets import header_names
from evalcore.datasets.joining.names import words_of
from evalcore.datasets.table import Table
from evalcore.records.columns import Columns
from evalcore.records.conversations import conversation
from evalcore.records.text import fold

Form = Literal["text", "words", "core"]
"""How much of a question must be equal: its text, its words, or its words apart from a template."""
FORMS: tuple[Form, ...] = get_args(Form)

_WHOLE_NUMBER = re.compile(r"(\d+)(?:\.0+)?")
_HASH = re.compile(r"(?=.*[a-f])[\da-f-]{20,}", re.IGNORECASE)
_CASE_ID = re.compile(
    r"(?:question|q|prompt|case|test|testcase|task|item|example|problem|query|instance|doc|custom"
    r"|instruction|unique)(?:id|uid|no|num|number|key|idx|index)"
)
_OTHER_ID = re.compile(r"(?:^|[\W_])(?i:u{0,2}id|key|hash)$|[a-z]I[dD]$")
_NOT_A_CASE = frozenset(
    "answer ans response output completion generation model run request trace span review reviewer "
    "judge rater annotator user".split()
)
_ROW_NUMBER = re.compile(r"index|idx|row(?:id|no|num|number)?|line|no|nr|n|unnamed\d+|column1|")
CASE_ID, PLAIN_ID, OTHER_ID, ROW_NUMBER = range(4)
"""How surely a column's name says that it tells cases apart, from the surest."""

_TOKEN = re.compile(r"[\u2e80-\u9fff]|[^\W_\u2e80-\u9fff]+|[-+*/=<>^%]")
"""A word, an operator, or one character of a script that has no spaces between its words."""
_SENTENCE_END = re.compile(r"[.?!:](?=\s|$)|[\n。？！：]")
_SAMPLE_TEXTS = 200
_TELLING_WORDS = 6
"""Two prompts that share a sentence of this many words, which few others have, are one question."""


def id_key(cell: str) -> str:
    """An id without the zeros that a spreadsheet adds or drops, so that 1, "001" and 1.0 are equal."""
    text = cell.strip()
    if (text.startswith("0") or "." in text) and (number := _WHOLE_NUMBER.fullmatch(text)):
        return number[1].lstrip("0") or "0"
    return text


def text_key(cell: str) -> str:
    """A text without its differences in space. Of a conversation it is what the user said."""
    if cell.startswith("[") and (messages := conversation(cell)):
        cell = " ".join(message["content"] for message in messages if message["role"] == "user")
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell)
    return " ".join(cell.split())


def match_key(cell: str) -> str:
    """A cell of a column on which files are matched, which may hold ids or texts."""
    return id_key(text_key(cell))


def cell_key(cell: str) -> str:
    """Any other cell, without its differences in space, letter case and the writing of integers."""
    return match_key(cell).casefold()


def question_keys(table: Table, columns: Columns) -> list[str]:
    """Each row's question, which is its instruction and its input. Without an input there is none."""
    if not columns.input:
        return []
    names = [name for name in columns.having("instruction") if name in table.columns]
    if not names:
        return [text_key(cell) for cell in table.values(columns.input)]
    parts = zip(*(table.values(name) for name in (*names, columns.input)), strict=True)
    return [" ".join(filter(None, map(text_key, cells))) for cells in parts]


def id_rank(column: str) -> int | None:
    """How surely a column is a case's id, or None if its name suggests no such thing."""
    last_step = column.rpartition(".")[2]
    name = fold(last_step)
    if _CASE_ID.fullmatch(name):
        return CASE_ID
    if name in header_names.ID:
        return PLAIN_ID
    if _ROW_NUMBER.fullmatch(name):
        return ROW_NUMBER
    words = words_of(re.sub(r"\d", "", column))
    if _OTHER_ID.search(last_step) and _NOT_A_CASE.isdisjoint(words):
        return OTHER_ID
    return None


def is_hash(value: str) -> bool:
    """Whether an id is so long and random that two files cannot share it by chance."""
    return bool(_HASH.fullmatch(value))


class Wording:
    """The questions of one file, as they are compared with another file's wording of them."""

    def __init__(self, questions: Iterable[str]) -> None:
        sample = set(islice(questions, _SAMPLE_TEXTS))
        times = Counter(sentence for text in sample for sentence in set(_sentences(text)))
        most = max(1, len(sample) // 10)
        self._template = {sentence for sentence, n in times.items() if n > most}

    def in_form(self, question: str, form: Form) -> str:
        """What must be equal for a question to match another in one of the `FORMS`."""
        if form == "text":
            return question
        if form == "words":
            return _words(question).strip()
        own = self._own_sentences(question)
        return "".join(own) if _length(own) > 1 else ""

    def _own_sentences(self, question: str) -> list[str]:
        return [sentence for sentence in _sentences(question) if sentence not in self._template]

    def is_asked_in(self, question: str, prompt: str) -> bool:
        """Whether a prompt from another file holds one of these questions, whatever is around it."""
        words, prompt_words = _words(question), _words(prompt)
        if words == prompt_words or (_length([words]) > 1 and words in prompt_words):
            return True
        own = self._own_sentences(question)
        shared = [sentence for sentence in own if sentence in prompt_words]
        if any(_length([sentence]) >= _TELLING_WORDS for sentence in shared):
            return not _differ_in_numbers(own, shared, prompt_words)
        return len(shared) == len(own) and _length(shared) > 1


def same_question(text: str, wording: Wording, other_text: str, other_wording: Wording) -> bool:
    """Whether two files' prompts ask one question. An empty one contradicts nothing."""
    if text == other_text or not text or not other_text:
        return True
    return wording.is_asked_in(text, other_text) or other_wording.is_asked_in(other_text, text)


def _words(text: str) -> str:
    """A text's words, with a space on both sides of each, so that `in` finds only whole ones."""
    return f" {' '.join(_TOKEN.findall(text.casefold()))} "


def _sentences(text: str) -> list[str]:
    return [words for part in _SENTENCE_END.split(text) if (words := _words(part)).strip()]


def _length(sentences: Sequence[str]) -> int:
    return sum(len(sentence.split()) for sentence in sentences)


def _differ_in_numbers(own: list[str], shared: list[str], prompt_words: str) -> bool:
    """Whether a sentence is in the prompt with other numbers, as in two draws of one exercise."""
    masked_prompt = re.sub(r"\d+", "0", prompt_words)
    others = (sentence for sentence in own if sentence not in shared)
    return any(re.sub(r"\d+", "0", sentence) in masked_prompt for sentence in others)
