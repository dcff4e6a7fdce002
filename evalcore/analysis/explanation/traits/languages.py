"""The language of an answer, where it has enough prose to tell."""

import re
from functools import cache, partial
from typing import Any

import numpy as np

from evalcore.analysis.explanation.traits.answers import HIDDEN, UNSPACED, Answers, prose_of
from evalcore.analysis.explanation.traits.measures import KEY_PREFIX, Measure, Rank, whole_answer
from evalcore.stats.intervals import Floats

FAMILY = "language"
_NAMES = dict(
    entry.split(":")
    for entry in """af:Afrikaans am:Amharic ar:Arabic az:Azerbaijani bg:Bulgarian bn:Bengali
    ca:Catalan cs:Czech cy:Welsh da:Danish de:German el:Greek en:English es:Spanish et:Estonian
    eu:Basque fa:Persian fi:Finnish fr:French ga:Irish gu:Gujarati ha:Hausa he:Hebrew hi:Hindi
    hr:Croatian hu:Hungarian hy:Armenian id:Indonesian is:Icelandic it:Italian ja:Japanese
    ka:Georgian kk:Kazakh km:Khmer kn:Kannada ko:Korean lo:Lao lt:Lithuanian lv:Latvian
    mk:Macedonian ml:Malayalam mn:Mongolian mr:Marathi my:Burmese ne:Nepali nl:Dutch no:Norwegian
    pa:Punjabi pl:Polish pt:Portuguese ro:Romanian ru:Russian si:Sinhala sk:Slovak sl:Slovene
    so:Somali sq:Albanian sr:Serbian sv:Swedish sw:Swahili ta:Tamil te:Telugu th:Thai tl:Tagalog
    tr:Turkish uk:Ukrainian ur:Urdu uz:Uzbek vi:Vietnamese yo:Yoruba zh:Chinese zu:Zulu""".split()
)
_NO_LANGUAGE = ("zxx", "la")
"""The model's classes for code, and for Latin, which in an answer is names or filler text."""
_SAMPLE_CHARS = 240
_MIN_WORDS = 5
_MIN_DENSE_CHARS = 8
_MIN_CONFIDENCE = 0.55
_ENGLISH_WORDS = frozenset(
    "the and that with this you your are from which have can it be how what".split()
)
_CODE_MARK = re.compile(r"[{}=\\|<>_]|\w\(|;\s*$")
_DENSE = re.compile(f"[{UNSPACED}가-힣]")
_LETTER = re.compile(r"[^\W\d_]")


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([*_NAMES, *_NO_LANGUAGE])
    return identifier


def language_of(prose: str) -> str:
    """Return the code of the language that some prose starts in, or "" if that is not clear."""
    lines = prose[:4000].replace(HIDDEN, "").split("\n", 12)[:12]
    sample = " ".join(line for line in lines if not _CODE_MARK.search(line, 0, _SAMPLE_CHARS))
    sample = sample[:_SAMPLE_CHARS]
    words = sample.lower().split()
    # Plain English needs no model, which takes half a second to load.
    if sample.isascii() and len(_ENGLISH_WORDS.intersection(words)) >= 3:
        return "en"
    has_words = sum(1 for word in words if _LETTER.match(word)) >= _MIN_WORDS
    is_list_of_names = 3 * sample.count(",") > len(words) - 3 and sample.count(",") > 1
    if (is_list_of_names or not has_words) and len(_DENSE.findall(sample)) < _MIN_DENSE_CHARS:
        return ""
    code, confidence = _identifier().classify(sample)
    return code if confidence >= _MIN_CONFIDENCE and code in _NAMES else ""


def _languages(answers: Answers) -> list[str]:
    if FAMILY not in answers.measured:
        answers.measured[FAMILY] = [language_of(prose) for prose in answers.prose]
    codes: list[str] = answers.measured[FAMILY]
    return codes


def _is_in(code: str, answers: Answers) -> Floats:
    """Mark the answers in one language. One that is too short to tell is neither in it nor not."""
    return np.array([found == code if found else np.nan for found in _languages(answers)], float)


def _differs_from_question(answers: Answers) -> Floats:
    values = np.full(len(answers), np.nan)
    for index, code in enumerate(_languages(answers)):
        if code and (asked_in := language_of(prose_of(answers.questions[index]))):
            values[index] = code != asked_in
    return values


OTHER_LANGUAGE = Measure(
    key=f"{KEY_PREFIX}other-language",
    name="Another language than the question's",
    predicate="answers in another language than the question's",
    rank=Rank.FAILURE,
    compute=_differs_from_question,
    spans=whole_answer,
    family=FAMILY,
)
LANGUAGES = {
    code: Measure(
        key=f"{KEY_PREFIX}language:{code}",
        name=f"Language: {name}",
        predicate=f"answers in {name}",
        rank=Rank.FAILURE,
        compute=partial(_is_in, code),
        spans=whole_answer,
        family=FAMILY,
    )
    for code, name in _NAMES.items()
}


def languages_in(a: Answers, b: Answers) -> list[Measure]:
    """Return the measures of the languages in two models' answers, if there are several."""
    codes = {*_languages(a), *_languages(b)} - {""}
    if len(codes) < 2:
        return []
    return [*(LANGUAGES[code] for code in sorted(codes)), OTHER_LANGUAGE]
