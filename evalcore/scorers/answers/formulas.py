"""Formulas as answers. Math-Verify compares them, in a process of its own."""

import re
import unicodedata

from evalcore.scorers.answers.candidates import IN_PASSING, Candidate
from evalcore.scorers.answers.finding import Output
from evalcore.scorers.answers.formula_process import TIME_LIMIT_SECONDS, verify
from evalcore.scorers.answers.markup import MATH_SPAN, math_in, unwrap, without_markup
from evalcore.scorers.answers.passages import Passage
from evalcore.scorers.answers.phrasing import FUNCTION_WORDS, LINKING_VERB

_FUNCTIONS = r"sqrt|sin|cos|tan|cot|sec|csc|log|ln|exp|pi"
_LATEX_COMMAND = re.compile(
    rf"\\(?:[dt]?frac|{_FUNCTIONS}|cdot|times|div|infty|pm|[lg]eq?|neq?|cup|cap|in|sum|int|binom"
    r"|begin|overline|mathbb|emptyset|alpha|beta|gamma|delta|theta|lambda|mu|sigma|omega|phi)"
    r"(?![a-z])"
)
_FUNCTION_NAME = re.compile(rf"(?<![\\a-zA-Z])({_FUNCTIONS})(?![a-z])")
_ONLY_MATHS = re.compile(r"(?:[a-zA-Z]{1,2}(?![a-zA-Z])|[\d\s.,+\-*/^=<>()\[\]{}|!'√π∞×·²³≤≥±∪])+")
_SHOWS_MATHS = re.compile(
    r"[\^√π∞²³]|[\w)] ?[+*=×·] ?[\w(-]|\d[a-z](?![a-z])|\d\(|\)\("
    r"|(?<![a-zA-Z])[a-z] ?[-/<>≤≥] ?-?[\d(]|[\d)] ?[-/<>≤≥] ?[a-z](?![a-z])|\b[a-z] - [a-z]\b"
    r"|\A[(\[] ?-?[\d./]+ ?, ?-?[\d./]+ ?[)\]]\Z|\A\((?: ?-?[\d./]+ ?,)+ ?-?[\d./]+ ?\)\Z"
)
_WITH_ONE_LETTER_UNIT = re.compile(r"-?[\d.,]+ ?(?:[gmshlk]|[a-z]{1,2}[²³]|[a-z]m\^\{?[23]\}?)")
_PLAIN_SIGNS = {
    "π": r"\pi ",
    "∞": r"\infty ",
    "×": r"\times ",
    "·": r"\cdot ",
    "±": r"\pm ",
    "**": "^",
    "≤": r"\le ",
    "≥": r"\ge ",
    "∪": r"\cup ",
    "√": "sqrt",
}
_LINK = re.compile(rf"(?![:=]){LINKING_VERB}:?|:(?= )")
_DOUBTS = {
    "unreadable": "could not be read as a formula",
    "too slow": f"could not be compared within {TIME_LIMIT_SECONDS:g} seconds",
}


def looks_like_formula(text: str) -> bool:
    """Whether a text without markup is mathematics, and not a word or a code such as B-52."""
    if _LATEX_COMMAND.search(text):
        return True
    if len(text) > 200 or _WITH_ONE_LETTER_UNIT.fullmatch(text):
        return False
    text = _FUNCTION_NAME.sub("π", text).replace(" and ", ", ")
    return bool(_ONLY_MATHS.fullmatch(text) and _SHOWS_MATHS.search(text))


def formula_candidates(output: Output, expected: str) -> list[Candidate]:
    """The formula that an output states, or else the one in its last sentence that has one."""
    if output.breaks_off:
        return []
    for passage in (*output.statements, *reversed(output.sentences[-3:])):
        if passage.declines:
            return []
        if _formula_in(passage):
            return [formula_candidate(passage, expected)]
    return []


def formula_candidate(passage: Passage, expected: str) -> Candidate:
    """Whether the formula in a passage equals the expected one."""
    formula = _formula_in(passage) or passage.text
    if "=" not in expected and formula.count("=") == 1 and not re.search("[<>]=", formula):
        formula = formula.partition("=")[2].strip()  # As in f'(x) = 2x + 3.
    wanted = without_spaces(unwrap(expected))
    if without_spaces(formula) == wanted:
        return Candidate(formula, True)
    outcome = verify(_as_latex(unwrap(expected)), _as_latex(formula))
    if outcome in _DOUBTS:
        return Candidate(formula, None, _DOUBTS[outcome])
    is_elsewhere = wanted in without_spaces(passage.text).replace(without_spaces(formula), "")
    if outcome == "different" and is_elsewhere and len(expected) > 2 and not passage.stated:
        return Candidate(unwrap(expected), None, IN_PASSING)
    return Candidate(formula, outcome == "equal")


def without_spaces(text: str) -> str:
    """The text with no white space, which means nothing in a formula."""
    return "".join(text.split())


def _formula_in(passage: Passage) -> str | None:
    spans = [math_in(span).strip() for span in MATH_SPAN.finditer(passage.written)]
    if passage.stated and MATH_SPAN.match(passage.written.lstrip("*")):
        return unwrap(spans[0])
    if spans:
        return unwrap(spans[-1])
    text = unwrap(_LINK.split(without_markup(passage.written))[-1])
    if _LATEX_COMMAND.search(text):
        return text
    runs = _runs_of_maths(text)
    if not runs:
        return None
    return unwrap(runs[0] if passage.stated else runs[-1])


def _runs_of_maths(text: str) -> list[str]:
    """The stretches of a sentence that are mathematics. "and" or "or" may join several solutions."""
    marked = " ".join(word if _is_maths(word) else "\0" for word in text.split())
    runs = (
        re.sub(r"\A(?:(?:and|or) )+|(?:,| and| or)+\Z", "", run.strip())
        for run in marked.split("\0")
    )
    return [run for run in runs if run not in ("", "a", "A", "I", "and", "or")]


def _is_maths(word: str) -> bool:
    if word in ("and", "or"):
        return True
    is_word = len(word.rstrip(",")) == 2 and word.rstrip(",").casefold() in FUNCTION_WORDS
    return not is_word and bool(_ONLY_MATHS.fullmatch(_FUNCTION_NAME.sub("π", word)))


def _as_latex(formula: str) -> str:
    """Math-Verify is given LaTeX alone, because it reads plain expressions with Python's `eval`."""
    formula = re.sub(r",? (?:and|or) ", ", ", formula)
    for sign, command in _PLAIN_SIGNS.items():
        formula = formula.replace(sign, command)
    formula = re.sub(
        "[²³¹⁰⁴-⁹]+", lambda power: f"^{{{unicodedata.normalize('NFKC', power[0])}}}", formula
    )
    formula = re.sub(r"(?<!\\)sqrt ?(?:\(([^()]*)\)|(\d+|[a-z]))", r"\\sqrt{\1\2}", formula)
    formula = re.sub(r"\^(?:\(([^()]*)\)|(-?\d+))", r"^{\1\2}", formula)
    return _FUNCTION_NAME.sub(r"\\\1 ", formula)
