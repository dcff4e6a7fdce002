"""Finding the openings, closings and other phrases that one model uses more than the other."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

import numpy as np

from evalcore.analysis.explanation.traits import phrases
from evalcore.analysis.explanation.traits.answers import Answers
from evalcore.analysis.explanation.traits.measures import Measure
from evalcore.analysis.explanation.traits.phrases import ANYWHERE, CLOSING, OPENING, WHOLE
from evalcore.analysis.explanation.traits.vocabulary import (
    DANGLING_WORDS,
    FUNCTION_WORDS,
    STYLE_WORDS,
    TELLING_OPENINGS,
)
from evalcore.stats.intervals import Ints, Mask

_SEED_WORDS = 3
_MIN_ANSWERS = 6
_MIN_SHARE = 0.04
_MIN_SCORE = 2.4
_SEEDS_TRIED = 150
_KEPT = {WHOLE: 4, OPENING: 8, CLOSING: 6, ANYWHERE: 16}
_MAX_TOKENS = 40
_USUAL = 0.8
"""A phrase grows by a word if this share of its uses go on with that word."""
_COMMON = 0.5
"""A word in this share of both models' answers is a function word, in whatever language."""
_ONE_SIDED = 8
"""A lone word counts if one model uses it this many times as often as the other."""
_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？", "\n")


class _Corpus:
    """The tokens of some pairs of answers in one array: A's answers, and then B's."""

    def __init__(self, a: Answers, b: Answers, pairs: Ints) -> None:
        self.pairs = len(pairs)
        self.questions = [a.questions[index].lower() for index in pairs]
        self.prose = [side.prose[index] for side in (a, b) for index in pairs]
        split = phrases.token_pattern().findall
        # A line break closes each answer, so that no phrase runs on into the next.
        tokens = [[*split(_folded(prose).strip()), "\n"] for prose in self.prose]
        self.vocabulary = sorted(set(chain.from_iterable(tokens)))
        numbers = {token: number for number, token in enumerate(self.vocabulary)}
        self.tokens = np.fromiter(map(numbers.__getitem__, chain.from_iterable(tokens)), np.int64)
        self.answer = np.repeat(np.arange(len(tokens)), [len(each) for each in tokens])
        self.is_word = np.array([phrases.is_word(token) for token in self.vocabulary])
        self.word_at: Ints = np.flatnonzero(self.is_word[self.tokens])

    def running_total(self, marks: tuple[str, ...]) -> Ints:
        """Return how many of some marks come before each word."""
        is_mark = np.array([token in marks for token in self.vocabulary])
        return np.cumsum(is_mark[self.tokens])[self.word_at]

    @cached_property
    def starts_sentence(self) -> Mask:
        """Whether each token is the first word of a sentence."""
        starts = np.zeros(len(self.tokens), dtype=bool)
        starts[self.word_at] = np.diff(self.running_total(_SENTENCE_ENDS), prepend=-1) > 0
        return starts

    @cached_property
    def common_words(self) -> set[str]:
        """The words that most answers of both models have."""
        size = len(self.vocabulary)
        answers, tokens = np.divmod(np.unique(self.answer * size + self.tokens), size)
        is_a = answers < self.pairs
        uses = [np.bincount(tokens[side], minlength=size) for side in (is_a, ~is_a)]
        common = np.flatnonzero(np.minimum(*uses) >= _COMMON * self.pairs)
        return {self.vocabulary[token] for token in common}

    def starts(self, place: str, words: int) -> Ints:
        """Return the words, by their index in `word_at`, at which a seed may start in a place."""
        answer = self.answer[self.word_at]
        if place == ANYWHERE:
            return np.arange(len(answer))
        first = np.flatnonzero(np.diff(answer, prepend=-1))
        last = np.flatnonzero(np.diff(answer, append=-1))
        if place == OPENING:
            return first
        if place == WHOLE:
            whole: Ints = first[last - first + 1 == words]
            return whole
        sentences = self.running_total(_SENTENCE_ENDS)
        lines = self.running_total(("\n",))
        starts = [np.searchsorted(totals, totals[last]) for totals in (sentences, lines)]
        if words > 1:
            starts.append(last - words + 1)
        closings: Ints = np.unique(np.concatenate([start[start > first] for start in starts]))
        return closings


def _folded(text: str) -> str:
    # The lower case of İ is two characters, which would not match it.
    return text.lower().replace("’", "'").replace("i\u0307", "İ")


class _Seed:
    """The uses of a phrase by the model that uses it more, which can grow to the whole phrase."""

    def __init__(self, corpus: _Corpus, starts: Ints, ends: Ints, lead: float) -> None:
        """`lead` is how many times as many of that model's answers have the phrase."""
        self.corpus, self.starts, self.ends, self.lead = corpus, starts, ends, lead

    def grow(self, *, leftwards: bool) -> None:
        """Take in the words that nearly always come with the phrase."""
        corpus = self.corpus
        for step in (1, -1) if leftwards else (1,):
            while self.ends[0] - self.starts[0] < _MAX_TOKENS:
                neighbours = corpus.tokens[self.ends + 1 if step > 0 else self.starts - 1]
                tokens, uses = np.unique(neighbours, return_counts=True)
                usual = tokens[uses.argmax()]
                can_join = corpus.is_word[usual] or corpus.vocabulary[usual] in phrases.PUNCTUATION
                if uses.max() < _USUAL * len(neighbours) or not can_join:
                    break
                kept = neighbours == usual
                self.starts = self.starts[kept] + min(step, 0)
                self.ends = self.ends[kept] + max(step, 0)

    def words(self) -> list[str]:
        """Return the phrase's words, without any that dangle at its end."""
        corpus = self.corpus
        tokens = corpus.tokens[self.starts[0] : self.ends[0] + 1]
        words = [corpus.vocabulary[token] for token in tokens if corpus.is_word[token]]
        while len(words) > 1 and words[-1] in DANGLING_WORDS:
            words.pop()
        return words

    def means_something(self, place: str) -> bool:
        """Return whether a reader would recognise the phrase as a way of writing."""
        words = self.words()
        if all(word[0].isdigit() for word in words):
            return False
        if place == WHOLE:
            return True
        if any(phrases.is_unspaced(word) for word in words):
            enough = 4 if place == ANYWHERE else 2
            return len(words) >= enough and not self._is_topic(["".join(words)])
        telling = [word for word in words if word not in FUNCTION_WORDS and len(word) > 2]
        if self._is_topic(telling):
            return False
        if place == OPENING:
            return len(words) > 1 or bool(telling) or words[0] in TELLING_OPENINGS
        if place == CLOSING:
            return bool(telling) or len(words) >= 3
        if len(words) == 1:
            return bool(telling) and (words[0] in STYLE_WORDS or self.lead >= _ONE_SIDED)
        if len(words) >= 5 or len(set(telling) - self.corpus.common_words) >= 2:
            return True
        starts_sentences = self.corpus.starts_sentence[self.starts].mean() >= _USUAL
        return bool(telling) and (starts_sentences or len(words) >= 4)

    def _is_topic(self, words: list[str]) -> bool:
        """Return whether some words mostly repeat their own question, and not every question."""
        questions = self.corpus.questions
        pairs = np.unique(self.corpus.answer[self.starts] % self.corpus.pairs)
        if not words or not self._mostly_hold(words, [questions[pair] for pair in pairs[:50]], 0.5):
            return False
        is_instruction = len(words) > 1 and self._mostly_hold(words, questions[:50], _USUAL)
        return not is_instruction

    @staticmethod
    def _mostly_hold(words: list[str], texts: list[str], share: float) -> bool:
        return sum(all(word in text for word in words) for text in texts) >= share * len(texts)

    def as_written(self, place: str) -> Measure | None:
        """Return the phrase's measure, named with the capitals and punctuation that it has."""
        words = self.words()
        plain = phrases.phrase_measure(place, " ".join(words))
        if plain is None or plain.spans is None:
            return None
        forms: Counter[str] = Counter()
        for answer in np.unique(self.corpus.answer[self.starts])[:5]:
            prose = self.corpus.prose[answer]
            forms.update(prose[start:end] for start, end in plain.spans(prose)[:1])
        if not forms:
            return None
        return phrases.phrase_measure(place, forms.most_common(1)[0][0].replace("*", ""))


def _seeds(corpus: _Corpus, place: str) -> Iterator[_Seed]:
    """Yield the runs of a few words that one model uses more in a place, the clearest first."""
    words = corpus.tokens[corpus.word_at]
    sentences = corpus.running_total(_SENTENCE_ENDS)
    answers = 2 * corpus.pairs
    found = []
    for size in range(1, _SEED_WORDS + 1):
        at = corpus.starts(place, size)
        at = at[at + size <= len(words)]
        at = at[sentences[at] == sentences[at + size - 1]]
        codes = np.zeros(len(at), dtype=np.int64)
        for offset in range(size):
            codes = codes * len(corpus.vocabulary) + words[at + offset]
        runs, run = np.unique(codes, return_inverse=True)
        starts, ends = corpus.word_at[at], corpus.word_at[at + size - 1]
        # Each answer counts once, however often it repeats a run.
        uses, first = np.unique(run * answers + corpus.answer[starts], return_index=True)
        run, starts, ends = run[first], starts[first], ends[first]
        in_b = uses % answers >= corpus.pairs
        a, b = (np.bincount(run[side], minlength=len(runs)) for side in (~in_b, in_b))
        more, fewer = np.maximum(a, b), np.minimum(a, b)
        scores = (more - fewer) / np.sqrt(more + fewer)
        is_frequent = more >= max(_MIN_ANSWERS, _MIN_SHARE * corpus.pairs)
        for index in np.flatnonzero(is_frequent & (scores >= _MIN_SCORE)):
            low, high = np.searchsorted(run, [index, index + 1])
            own = low + np.flatnonzero(in_b[low:high] == (b[index] > a[index]))
            lead = more[index] / (fewer[index] + 1)
            # A phrase that the other model hardly uses says more than one that both use.
            merit = scores[index] * (1 - fewer[index] / more[index])
            found.append((merit, _Seed(corpus, starts[own], ends[own], lead)))
    found.sort(key=lambda entry: -entry[0])
    for _, seed in found:
        yield seed


def find_phrases(a: Answers, b: Answers, groups: Ints | None) -> list[Measure]:
    """Return the phrases that are worth testing. Related pairs, with one group, count once."""
    pairs = np.arange(len(a)) if groups is None else np.unique(groups, return_index=True)[1]
    if len(pairs) < _MIN_ANSWERS:
        return []
    corpus = _Corpus(a, b, pairs)
    found: dict[str, Measure] = {}
    for place, limit in _KEPT.items():
        for measure in _phrases_in(corpus, place, limit):
            found.setdefault(measure.key, measure)
    return list(found.values())


def _phrases_in(corpus: _Corpus, place: str, limit: int) -> list[Measure]:
    measures: list[Measure] = []
    seen = set()
    is_taken = np.zeros(len(corpus.tokens), dtype=bool)
    tried = 0
    for seed in _seeds(corpus, place):
        if len(measures) == limit or tried == _SEEDS_TRIED:
            break
        if place != OPENING and (is_taken[seed.starts] & is_taken[seed.ends]).mean() >= _USUAL:
            continue  # It is a fragment of a phrase that has been found.
        tried += 1
        if place != WHOLE:
            seed.grow(leftwards=place != OPENING)
        words = tuple(seed.words())
        if words in seen or not seed.means_something(place):
            continue
        seen.add(words)
        if measure := seed.as_written(place):
            measures.append(measure)
            for start, end in zip(seed.starts, seed.ends, strict=True):
                is_taken[start : end + 1] = True
    return measures
