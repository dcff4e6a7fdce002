"""Telling a header from a case, by comparing a row with the rows below it.

Each cell gives evidence for one or the other. A word above a column of numbers suggests a header,
and a question above a column of questions suggests a case.
"""

import re
from collections.abc import Sequence
from typing import Literal

from evalcore.datasets.header_names import is_known
from evalcore.datasets.table import RawRow

RowKind = Literal["header", "case", "unclear"]

_HEADER_WORDS = frozenset(
    """
    q qa id no nr num number ref index idx key name title type kind class label tag group team
    category topic subject domain split level difficulty language lang date time timestamp source
    input prompt question query instruction task problem request text sentence message utterance
    content body ticket case example sample item test user customer context passage document
    expected reference gold truth target ideal correct solution option choice answer ans output
    response reply completion prediction pred result summary translation src tgt hypothesis premise
    model bot system assistant baseline candidate variant version score rating grade accuracy
    verdict winner judge human status latency cost token error note comment description review
    frage fragen antwort antworten eingabe ausgabe erwartet lösung aufgabe modell bewertung
    pregunta respuesta entrada salida esperada modelo pergunta resposta réponse attendue modèle
    domanda risposta vraag antwoord pytanie odpowiedź otázka odpověď soru cevap fråga svar
    вопрос ответ модель ερώτηση απάντηση שאלה תשובה سؤال السؤال جواب الجواب คำถาม คำตอบ
    问题 問題 答案 回答 输入 输出 模型 質問 正解 入力 出力 질문 답변 정답
    """.split()
)
_MODEL_NAME = re.compile(
    r"(?<![a-z])(?:(?:chat)?gpt|claude|gemini|gemma|llama|mi[sx]tral|qwen|deepseek|grok|v\d)",
    re.IGNORECASE,
)
_WORDS_OF_SENTENCES = frozenset("a an the this that my me i you your is are please".split())
_IDENTIFIER = re.compile(r"_*[^\W\d_][^\W_]*(?:_+[^\W_]+)+|Unnamed: \d+|#")
_FIGURE = re.compile(r"[-+−(]?[$€£¥]? ?\.?\d[\d.,:/ T-]*(?:[eE][-+]?\d+)? ?[%$€£)]?")
_SENTENCE_ENDS = (".", "?", "!", "。", "？", "！", "؟")
_QUESTION_MARKS = ("?", "？", "؟")
_MAX_NAME_CHARS = 40
_LONG_TEXT_CHARS = 100
_WEAK, _STRONG, _DECISIVE = 1, 2, 4


def row_kind(row: RawRow, rows_below: Sequence[RawRow]) -> RowKind:
    """Say whether a row is a header or a case, or that its content does not show which."""
    cells = [cell.strip() for cell in row.cells]
    body = [other for other in rows_below if other.cells != row.cells or len(cells) == 1]
    if 2 * len(body) < len(rows_below):
        return "case"  # Joined files repeat their header, but not in most of their rows.
    if _numbers_columns(cells):
        return "header"
    columns = [(cell, _column(body, index)) for index, cell in enumerate(cells) if cell]
    is_set_off = row.is_bold and bool(body) and not body[0].is_bold
    if len(columns) == 1 and not is_set_off:
        return _kind_of_first_line(*columns[0])
    has_usual_name = any(is_known(cell) and cell not in below for cell, below in columns)
    has_text = any(_is_text_among_texts(cell, below) for cell, below in columns)
    if has_usual_name and not has_text:
        return "header"
    if has_text and _is_letter_among_letters(*columns[-1]):
        return "case"  # This is a multiple-choice question, whose options can be any words.

    for_header = sum(_evidence_for_header(cell, below) for cell, below in columns)
    for_case = sum(_evidence_for_case(cell, below) for cell, below in columns)
    if is_set_off:
        for_header += _DECISIVE * len(columns)
    if for_header and for_header >= 2 * for_case:
        return "header"
    if for_case and for_case >= 2 * for_header:
        return "case"
    return "unclear"


def is_figure(cell: str) -> bool:
    """Whether a cell is a number, an amount, a date or a time."""
    return len(cell) <= _MAX_NAME_CHARS and bool(_FIGURE.fullmatch(cell.strip()))


def is_sentence(cell: str) -> bool:
    """Whether a cell is too long for a name, or is several words that end as a sentence does."""
    if len(cell) > _LONG_TEXT_CHARS or len(cell.split()) >= 7:
        return True
    if not cell.endswith(_SENTENCE_ENDS):
        return False
    return " " in cell or (len(cell) > 4 and not cell.isascii())


def is_name(cell: str) -> bool:
    """Whether a cell could be the name of a column."""
    return len(cell) <= _MAX_NAME_CHARS and not is_figure(cell) and not is_sentence(cell)


def has_header_word(cell: str) -> bool:
    """Whether a cell is a short name with a word that headers often have, or names a model."""
    if not is_name(cell):
        return False
    if is_known(cell) or _IDENTIFIER.fullmatch(cell):
        return True
    words = _words(cell)
    if len(words) > 3 or _WORDS_OF_SENTENCES.intersection(words[:-1]):
        return False
    if _MODEL_NAME.search(cell):
        return True
    return any(map(_is_header_word, words))


def _words(cell: str) -> list[str]:
    return re.findall(r"[^\s\d_.,:/()\[\]#-]+", cell.casefold())


def _is_header_word(word: str) -> bool:
    return word in _HEADER_WORDS or word.removesuffix("s") in _HEADER_WORDS


def _kind_of_first_line(cell: str, below: list[str]) -> RowKind:
    """Judge the top of a single column, where "Summarize text" can be a prompt or a heading."""
    is_one_word = " " not in cell
    if is_one_word and is_known(cell):
        return "header"
    if _evidence_for_case(cell, below):
        return "case"
    if has_header_word(cell):
        has_only_header_words = is_one_word or all(map(_is_header_word, _words(cell)))
        return "header" if has_only_header_words else "unclear"
    return "case" if _is_phrase_among_phrases(cell, below) else "unclear"


def _column(rows: Sequence[RawRow], index: int) -> list[str]:
    """The cells of a column that hold more than a dash."""
    cells = [row.cells[index].strip() for row in rows if index < len(row.cells)]
    return [cell for cell in cells if cell.strip("-–—")]


def _numbers_columns(cells: list[str]) -> bool:
    """Whether a row is 0, 1, 2…, which pandas writes above columns that have no names."""
    filled = [cell for cell in cells if cell]
    return len(cells) > 1 and filled == [str(number) for number in range(len(filled))]


def _evidence_for_header(cell: str, below: list[str]) -> int:
    if cell in below:
        return 0
    evidence = 0
    if is_known(cell):
        evidence += _STRONG
    elif has_header_word(cell):
        evidence += _WEAK
    if below and _stands_out(cell, below):
        evidence += _WEAK
    # A form's export has its questions as headers, above answers that are no questions.
    asks = cell.endswith(_QUESTION_MARKS) and len(below) > 1
    if asks and not any(other.endswith(_QUESTION_MARKS) or is_sentence(other) for other in below):
        evidence += _STRONG
    return evidence


def _stands_out(cell: str, below: list[str]) -> bool:
    """Whether the cells of a column have a form in common that the cell above them lacks."""
    if all(map(is_figure, below)):
        return not is_figure(cell)
    if len(below) > 1 and all(len(other) == 1 for other in below):
        return len(cell) > 1
    if not is_name(cell):
        return False
    is_few_labels = len(below) >= 4 * len(set(below))
    return is_few_labels or sum(map(is_sentence, below)) >= 0.8 * len(below)


def _evidence_for_case(cell: str, below: list[str]) -> int:
    if _is_text_among_texts(cell, below):
        return _DECISIVE if len(cell) > _LONG_TEXT_CHARS else _STRONG
    if cell in below:
        return _STRONG
    if is_figure(cell) and any(map(is_figure, below)):
        return _STRONG
    if _is_letter_among_letters(cell, below):
        return _WEAK
    # Ids such as "q1" above "q2", and sums such as "2+2" above "13+4", differ only in digits.
    if is_name(cell) and _without_digits(cell) in map(_without_digits, below):
        return _STRONG
    return 0


def _is_letter_among_letters(cell: str, below: list[str]) -> bool:
    return bool(below) and all(re.fullmatch("[A-J]", other) for other in (cell, *below))


def _without_digits(cell: str) -> str:
    return re.sub(r"\d+", "0", cell[: _MAX_NAME_CHARS * 2])


def _is_text_among_texts(cell: str, below: list[str]) -> bool:
    """Whether a cell is a sentence or a long phrase, in a column that has more of them."""
    if is_sentence(cell):
        return not below or any(is_sentence(other) or len(other.split()) > 2 for other in below)
    if len(cell.split()) < 4 or any(other.endswith(_SENTENCE_ENDS) for other in below):
        return False
    first_word = cell.split()[0]
    return any(other.startswith(f"{first_word} ") for other in below)


def _is_phrase_among_phrases(cell: str, below: list[str]) -> bool:
    """Whether a line of a list has several words, and lacks a full stop as other lines do."""
    if len(cell.split()) < 3:
        return False
    return not below or not all(other.endswith(_SENTENCE_ENDS) for other in below)
