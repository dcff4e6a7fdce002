"""Telling whether two traits are the same difference under two names."""

import numpy as np

from evalcore.analysis.explanation.traits import languages
from evalcore.analysis.explanation.traits.catalog import APOLOGIES, HEDGES, QUESTIONS_BACK, REFUSALS
from evalcore.analysis.explanation.traits.evidence import Evidence, Sample
from evalcore.analysis.explanation.traits.measures import Rank
from evalcore.analysis.explanation.traits.phrases import words_of
from evalcore.analysis.found_cases import Span

_MOSTLY = 0.7
_HALF = 0.5
_ANSWERS_COMPARED = 10
_MAX_CHARS_APART = 2
_FEW_WORDS = 3


class Duplicates:
    """Compares traits by the answers that have them, and by where in those answers they are."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._spans: dict[tuple[str, int, int], list[Span]] = {}

    def say_the_same(self, first: Evidence, second: Evidence) -> bool:
        """Return whether showing one of two traits makes the other needless.

        Being in the same answers is not enough, since a model may have two habits at once.
        """
        if first.measure.family and first.measure.family == second.measure.family:
            return True
        if first.direction != second.direction:
            return False
        rarer, commoner = sorted((first, second), key=lambda trait: len(_holders(trait)))
        shared = np.intersect1d(_holders(rarer), _holders(commoner))
        if len(shared) < _MOSTLY * len(_holders(rarer)):
            return False
        if _explains(first, second) or _explains(second, first):
            return True
        is_similar = len(_gains(rarer) & _gains(commoner)) >= _HALF * len(_gains(commoner))
        if not is_similar and not _is_variant(rarer, commoner):
            return False
        touching = [self._touch(first, second, int(index)) for index in shared[:_ANSWERS_COMPARED]]
        return bool(np.mean(touching) >= _MOSTLY)

    def _touch(self, first: Evidence, second: Evidence, index: int) -> bool:
        """Return whether two traits are mostly in the same places of one answer."""
        spans, others = self._spans_in(first, index), self._spans_in(second, index)
        if not spans or not others:
            return False
        starts, ends = np.array(spans).T[:, :, None]
        other_starts, other_ends = np.array(others).T[:, None, :]
        meet = (starts <= other_ends + _MAX_CHARS_APART) & (other_starts <= ends + _MAX_CHARS_APART)
        shares = meet.any(axis=0).mean(), meet.any(axis=1).mean()
        if first.measure.phrase or second.measure.phrase:
            return bool(max(shares) >= _HALF)
        # A list may hold all the bold text, and still be another trait.
        are_features = max(first.measure.rank, second.measure.rank) <= Rank.FEATURE
        return not are_features and bool(min(shares) >= _HALF)

    def _spans_in(self, trait: Evidence, index: int) -> list[Span]:
        key = (trait.measure.key, trait.direction, index)
        if key not in self._spans:
            side = self._sample.b if trait.direction > 0 else self._sample.a
            find = trait.measure.spans
            self._spans[key] = find(side.texts[index])[:100] if find else []
        return self._spans[key]


def _holders(trait: Evidence) -> list[int]:
    """Return the pairs in which the model with more of a trait has it."""
    holders: list[int] = np.flatnonzero(trait.b if trait.direction > 0 else trait.a).tolist()
    return holders


def _gains(trait: Evidence) -> set[int]:
    """Return the pairs in which that model has more of it than the other."""
    return set(np.flatnonzero(trait.differences * trait.direction > 0).tolist())


def _explains(cause: Evidence, effect: Evidence) -> bool:
    """Return whether a trait is only the wording of a refusal, or of another language."""
    if cause.measure is not REFUSALS and cause.measure.family != languages.FAMILY:
        return False
    gains = _gains(effect)
    is_wording = effect.measure.rank >= Rank.PHRASE
    return is_wording and len(gains & _gains(cause)) >= _MOSTLY * len(gains)


def _is_variant(rarer: Evidence, commoner: Evidence) -> bool:
    """Return whether a phrase is one way to word a manner, or a commoner phrase with a few more words."""
    if rarer.measure.phrase and commoner.measure in (APOLOGIES, HEDGES, QUESTIONS_BACK):
        return True
    if not rarer.measure.phrase or not commoner.measure.phrase:
        return False
    words = len(words_of(rarer.measure.phrase)) - len(words_of(commoner.measure.phrase))
    return words <= _FEW_WORDS
