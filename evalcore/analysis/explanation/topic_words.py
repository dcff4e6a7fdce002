"""The words of some inputs that can tell one topic from another, in any script."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from evalcore.scorers.parsing.patterns import unicode_pattern
from evalcore.stats.intervals import Floats

_MIN_TEXTS = 3
"""A word in fewer texts than this cannot hold a topic together."""
_BOILERPLATE_SHARE = 0.9
"""A word in more of the texts than this belongs to their template."""
_MAX_WORDS = 4_000
_MAX_WORD_CHARS = 30
_MIN_LANGUAGE_SHARE = 0.02
_ASCII_WORD = re.compile(r"(?<!\w)(?:c\+\+|[cf]#|[a-z]{2,}\b)")
_NO_SPACES = r"\p{Han}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_KATAKANA = r"\p{Katakana}ー"
_LETTER = rf"[^\W\d_{_NO_SPACES}{_KATAKANA}\p{{Hiragana}}]"
_WORD = rf"(?<![\d_]|{_LETTER})(?:c\+\+|[cf]#|{_LETTER}{{2,}}+(?![\d_]))|[{_KATAKANA}]{{2,}}"
_KOREAN_PARTICLE = re.compile(r"(?<=[가-힣]{2})(?:에서|으로|[은는이가을를의에와과도로])\b")
_NOT_WORDS = re.compile(r"https?://\S+|@[\w.-]+\.[a-z]{2,}|\\[a-z]+")
"""Web addresses, the hosts of email addresses, and LaTeX commands."""
_CHINESE_PARTICLES = re.compile(r"[的了吗嗎呢吧啊是我你您他她它们們这這那请請和在把被很也都就]")
_SUBJECT_WORDS = frozenset("bill fire interest system".split())
"""Words that scikit-learn takes for stop words, although they can name a topic."""
_ASKING_WORDS = frozenset(
    """able according actually advance advise answer appreciate appreciated aren asap ask asked
    asking assist based best better brief briefly came cheers come consider correct couldn dear
    describe did didn different does doesn doing don example explain following getting given gives
    going good got greetings hasn haven having hello help hey hi im isn just kind kindly know let
    like likely ll look looking lot make makes making maybe morning need needed needs new ok okay
    possible provide question quick quickly really regarding regards reply respond right said say
    says shouldn simple soon sorry sure tell thank thanks thing things think today try trying urgent
    use used uses using ve want wanted wants wasn way ways won wondering wouldn yes yesterday
    """.split()
)
"""The words with which people ask about anything."""
_VAGUE_WORDS = """case check colleague context create customer details friend generate information
    input issue item matter mention mentioned message note order output people person problem query
    ref regarding request result sentence solution statement step subject support task team text
    ticket topic type user value waiting word write""".split()
"""Words that are found in requests on any subject, but may be all that a topic has."""
_VAGUE_WEIGHT = 0.5


class WordTable(NamedTuple):
    """Which words each of some texts holds."""

    holds: Any
    """A sparse matrix with a row for each text and a column for each word, of zeros and ones."""
    words: list[str]
    weights: Floats
    """For each word, 1 or less. It is less for a word that says little about the subject."""


def normalised(text: str) -> str:
    """Return a text in lower case, without addresses or commands, and with one form of each character."""
    return _NOT_WORDS.sub(" ", unicodedata.normalize("NFC", text).lower())


def is_fragment(word: str) -> bool:
    """Return whether a word was cut from a script without spaces, and so may be only part of one."""
    return unicode_pattern(f"[{_NO_SPACES}]").match(word) is not None


def telling_words(texts: Sequence[str]) -> WordTable | None:
    """Tabulate normalised texts without stop words, numbers, boilerplate and rare words.

    Return None if no word is left.
    """
    from sklearn.feature_extraction.text import CountVectorizer

    words_of_texts = [_words(text) for text in texts]
    vocabulary = set().union(*words_of_texts)
    stop_words = _stop_words(words_of_texts)
    # A plural counts as its singular, where the texts have both.
    forms = {
        word: word[:-1] if _is_plural(word, vocabulary) else word
        for word in vocabulary - stop_words
        if len(word) <= _MAX_WORD_CHARS
    }
    forms = {word: form for word, form in forms.items() if form not in stop_words}
    vectorizer = CountVectorizer(
        analyzer=lambda words: {forms[word] for word in words if word in forms},
        min_df=_MIN_TEXTS,
        max_df=_BOILERPLATE_SHARE,
        max_features=_MAX_WORDS,
        dtype=np.float64,
    )
    try:
        holds = vectorizer.fit_transform(words_of_texts)
    except ValueError:
        return None
    holds.sort_indices()  # A set's order differs between processes, and would change the rounding.
    words = vectorizer.get_feature_names_out().tolist()
    return WordTable(holds, words, np.where(np.isin(words, _vague_words()), _VAGUE_WEIGHT, 1.0))


def _words(text: str) -> set[str]:
    """Return a text's words. In a script without spaces, neighbouring characters stand for them."""
    if text.isascii():
        return set(_ASCII_WORD.findall(text))
    words = set(unicode_pattern(_WORD).findall(_KOREAN_PARTICLE.sub("", text)))
    for run in unicode_pattern(r"\p{Han}{2,}").findall(_CHINESE_PARTICLES.sub(" ", text)):
        words.update(run[start : start + 2] for start in range(len(run) - 1))
    for run in unicode_pattern(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{3,}").findall(text):
        letters = unicode_pattern(r"\X").findall(run)
        words.update("".join(letters[start : start + 3]) for start in range(len(letters) - 2))
    return words


def _is_plural(word: str, vocabulary: set[str]) -> bool:
    return len(word) > 3 and word.endswith("s") and word[:-1] in vocabulary and word != "news"


def _stop_words(words_of_texts: Sequence[set[str]]) -> set[str]:
    """Return the stop words of English, and of each other language that some of the texts are in.

    The lists cannot all be used at once, because one language's "was" is another's "war".
    """
    lists = _stop_word_lists()
    sample = words_of_texts[:: max(1, len(words_of_texts) // 500)]
    texts_by_language = dict.fromkeys(lists, 0)
    for words in sample:
        hits = {language: len(words & listed) for language, listed in lists.items()}
        language = max(hits, key=hits.__getitem__)
        if hits[language] > hits["en"]:
            texts_by_language[language] += 1
    stop_words = set(lists["en"])
    for language, count in texts_by_language.items():
        if count >= _MIN_LANGUAGE_SHARE * len(sample):
            stop_words |= lists[language]
    return stop_words


def _vague_words() -> list[str]:
    import stopwordsiso

    return [*_VAGUE_WORDS, *stopwordsiso.stopwords("en")]


@cache
def _stop_word_lists() -> dict[str, frozenset[str]]:
    import stopwordsiso
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    lists = {code: frozenset(stopwordsiso.stopwords(code)) for code in sorted(stopwordsiso.langs())}
    # That library's English list has words such as "computer", which can name a topic. So its
    # words only count as vague.
    lists["en"] = (ENGLISH_STOP_WORDS - _SUBJECT_WORDS) | _ASKING_WORDS
    return lists
