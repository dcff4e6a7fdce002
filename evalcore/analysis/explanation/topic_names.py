"""Naming a group of texts by the words that set it apart from the others."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from evalcore.analysis.explanation.topic_words import WordTable, is_fragment
from evalcore.stats.intervals import Mask

_NAME_WORDS = 3
_CANDIDATES = 30
_MIN_WORD_SHARE = 0.15
"""Each word of a name is in at least this share of the group's texts."""
_MIN_NAMED_SHARE = 0.35
"""At least this share of the group's texts hold some word of its name."""
_MAX_FRAGMENT_CHARS = 8
_EXAMPLES = 50


def topic_name(table: WordTable, members: Mask, texts: Sequence[str]) -> str:
    """Return a group's most telling words. The name is empty if no few words stand for it."""
    if members.all():
        return ""
    holds = table.holds[members]
    inside = np.asarray(holds.mean(axis=0)).ravel()
    outside = np.asarray(table.holds[~members].mean(axis=0)).ravel()
    # A word tells most if it is common in the group, and seldom found elsewhere.
    scores = table.weights * (inside - outside) * inside / (inside + 3 * outside)
    scores[inside < _MIN_WORD_SHARE] = 0
    best = np.argsort(-scores, kind="stable")[:_CANDIDATES]
    candidates = [
        column
        for column in best.tolist()
        if inside[column] > 2 * outside[column] and scores[column] > scores[best[0]] / 5
    ]
    own_texts = [text for text, is_member in zip(texts, members, strict=True) if is_member]
    words: list[str] = []
    is_named = np.zeros(len(own_texts), dtype=bool)
    while candidates and len(words) < _NAME_WORDS:
        # A word counts for half in the texts that an earlier word of the name already stands for.
        found_in = holds[:, candidates].toarray() > 0
        novelty = 1 - found_in[is_named].sum(axis=0) / found_in.sum(axis=0) / 2
        chosen = int((scores[candidates] * novelty).argmax())
        word = table.words[candidates.pop(chosen)]
        if is_fragment(word):
            word = _completed(word, own_texts)
        if not any(_is_same_word(word, earlier) for earlier in words):
            words.append(word)
            is_named |= found_in[:, chosen]
    return ", ".join(words) if is_named.mean() >= _MIN_NAMED_SHARE else ""


def _is_same_word(word: str, other: str) -> bool:
    """Return whether two words overlap, or are forms of one word such as "refund" and "refunded"."""
    if is_fragment(word):
        return word[:2] in other or word[-2:] in other or other in word
    shorter, longer = sorted((word, other), key=len)
    return len(shorter) > 3 and longer.startswith(shorter.removesuffix("e"))


def _completed(fragment: str, texts: Sequence[str]) -> str:
    """Extend a piece of text without spaces by the characters that nearly always stand beside it."""
    examples = [text for text in texts if fragment in text][:_EXAMPLES]
    while len(fragment) < _MAX_FRAGMENT_CHARS:
        longer: Counter[str] = Counter()
        for text in examples:
            before, found, after = text.partition(fragment)
            if found and is_fragment(after[:1]):
                longer[fragment + after[0]] += 1
            if found and is_fragment(before[-1:]):
                longer[before[-1] + fragment] += 1
        if not longer or max(longer.values()) < 0.9 * len(examples):
            break
        fragment = longer.most_common(1)[0][0]
    return fragment
