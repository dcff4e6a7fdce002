"""Choosing, on the searched half, the few traits that are worth testing on the other."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtr, ndtri

from evalcore.analysis.explanation.traits import languages, rule
from evalcore.analysis.explanation.traits.catalog import (
    CATALOG,
    CUT_OFF_ENDINGS,
    LENGTH,
    LENGTH_IN_CHARACTERS,
)
from evalcore.analysis.explanation.traits.duplicates import Duplicates
from evalcore.analysis.explanation.traits.evidence import Evidence, Sample
from evalcore.analysis.explanation.traits.measures import Measure, Rank
from evalcore.analysis.explanation.traits.phrase_search import find_phrases
from evalcore.analysis.explanation.traits.phrases import words_of

MAX_TRAITS = 10
_PROMISING = {Rank.FAILURE: 0.04, Rank.FEATURE: 0.04, Rank.PHRASE: 0.008, Rank.HABIT: 0.01}
"""The p-value that a candidate needs. Each one that is tested makes the others harder to confirm."""
_MIN_GAP_IN_SHARES = {Rank.FAILURE: 0.01, Rank.FEATURE: 0.02, Rank.PHRASE: 0.04, Rank.HABIT: 0.04}
_NEARLY_AS_CLEAR = 0.75
_MAX_WORD_CHARS = 12
_RARE = 0.03
_ONE_SIDED = 1.7
"""The contrast of a trait in 14% of one model's answers, and in none of the other's."""
_WEIGHTS = {Rank.FAILURE: 3.0, Rank.FEATURE: 2.0, Rank.PHRASE: 1.0, Rank.HABIT: 0.9}
_LONG_PHRASE_WORDS = 3
_LONG_PHRASE_WEIGHT = 1.3
_EVEN_ODDS_CLARITY = 2.0
"""A candidate this clear is about as likely to fail on the other half as to hold."""
_MIN_GAIN = 0.007
"""How much a trait must lower the rule's loss for each pair, to be chosen for that alone."""


@dataclass(eq=False)
class Candidate:
    """A trait that looks promising on the searched half."""

    evidence: Evidence
    clarity: float
    """The p-value as a z score."""
    example: str = ""
    """A phrase that accounts for most of the trait."""
    duplicates: list["Candidate"] = field(default_factory=list)

    @property
    def measure(self) -> Measure:
        """What is measured."""
        return self.evidence.measure


def choose(sample: Sample) -> list[Candidate]:
    """Return at most `MAX_TRAITS` promising traits, no two of which say the same."""
    measures = [*CATALOG, *languages.languages_in(sample.a, sample.b)]
    candidates = _promising(measures, sample)
    if not any(_is_mostly_another_language(candidate) for candidate in candidates):
        candidates += _promising(find_phrases(sample.a, sample.b, sample.groups), sample)
    remaining = _without_duplicates(candidates, sample)

    # The picks alternate between what a reader would notice and what best tells the models apart.
    chosen = [candidate for candidate in remaining if candidate.measure.family == LENGTH.family]
    remaining = [candidate for candidate in remaining if candidate not in chosen]
    while remaining and len(chosen) < MAX_TRAITS:
        best = max(remaining, key=_prominence)
        if len(chosen) % 2:
            best = _most_telling(chosen, remaining) or best
        chosen.append(best)
        remaining.remove(best)
    return chosen


def _most_telling(chosen: list[Candidate], remaining: list[Candidate]) -> Candidate | None:
    """Return the candidate that adds most to telling the models apart, unless that is little."""
    known = [candidate.evidence for candidate in chosen]
    losses = [rule.loss([*known, candidate.evidence]) for candidate in remaining]
    if rule.loss(known) - min(losses) < _MIN_GAIN * len(known[0].sample):
        return None
    return remaining[int(np.argmin(losses))]


def _promising(measures: list[Measure], sample: Sample) -> list[Candidate]:
    candidates = []
    for measure in measures:
        if measure is LENGTH and _has_few_spaces(sample):
            continue
        evidence = Evidence(measure, sample)
        low, high = sorted(evidence.means)
        if measure.unit is None:
            is_sizeable = high - low >= _MIN_GAP_IN_SHARES[measure.rank]
        else:
            is_sizeable = high >= low * measure.min_ratio
        p_value = evidence.p_value(evidence.direction)
        if is_sizeable and p_value < _PROMISING[measure.rank]:
            candidates.append(Candidate(evidence, -float(ndtri(max(p_value, 1e-300)))))
    return candidates


def _has_few_spaces(sample: Sample) -> bool:
    """Return whether counting words would mislead, as it does for Chinese."""
    sides = (sample.a, sample.b)
    return any(
        np.quantile(side.chars / np.fmax(LENGTH.values(side), 1), 0.85) > _MAX_WORD_CHARS
        for side in sides
    )


def _is_mostly_another_language(candidate: Candidate) -> bool:
    """Return whether the models differ so often in language that all their phrases differ."""
    a, b = candidate.evidence.means
    return candidate.measure.family == languages.FAMILY and abs(b - a) > 0.5


def _without_duplicates(candidates: list[Candidate], sample: Sample) -> list[Candidate]:
    """Group the candidates that say the same, and return the one of each group that says it best."""
    duplicates = Duplicates(sample)
    leaders: list[Candidate] = []
    for candidate in sorted(
        candidates, key=lambda each: (-round(each.clarity, 6), each.measure.key)
    ):
        for leader in leaders:
            if duplicates.say_the_same(leader.evidence, candidate.evidence):
                leader.duplicates.append(candidate)
                break
        else:
            leaders.append(candidate)

    kept: list[Candidate] = []
    for best in sorted(map(_best_of_group, leaders), key=_plainness):
        if not any(duplicates.say_the_same(other.evidence, best.evidence) for other in kept):
            kept.append(best)
    return kept


def _best_of_group(leader: Candidate) -> Candidate:
    group = [leader, *leader.duplicates]
    clear = [each for each in group if each.clarity >= _NEARLY_AS_CLEAR * leader.clarity]
    best = min(clear, key=_plainness)
    wordings = [each for each in clear if _is_long_phrase(each.measure)]
    if wordings and best.measure is CUT_OFF_ENDINGS:
        # Answers that all stop at the same words have a closing phrase without a full stop.
        return min(wordings, key=_plainness)
    if wordings and not best.measure.phrase and best.measure.family != languages.FAMILY:
        best.example = min(wordings, key=_plainness).measure.phrase
    return best


def _plainness(candidate: Candidate) -> tuple[object, ...]:
    """Order traits that say the same, with the one that a reader would pick first."""
    measure = candidate.measure
    # Of two languages, the one that the other model does not use is the news.
    is_usual_language = measure.family == languages.FAMILY and min(candidate.evidence.means) > 0.1
    return (
        measure.rank,
        is_usual_language,
        measure in (languages.OTHER_LANGUAGE, LENGTH_IN_CHARACTERS),
        measure.unit is not None,
        -len(words_of(measure.phrase)),
        measure.grows_with is not None,
    )


def _is_long_phrase(measure: Measure) -> bool:
    return len(words_of(measure.phrase)) >= _LONG_PHRASE_WORDS


def _prominence(candidate: Candidate) -> float:
    """Return how much a trait stands out: by how one-sided it is, and by what kind it is.

    Beyond a point, being commoner adds little. So a refusal in a fifth of the answers comes before
    a habit of punctuation in half of them.
    """
    measure = candidate.measure
    low, high = sorted(candidate.evidence.means)
    padding = _RARE if measure.unit is None else 1
    contrast = float(np.log((high + padding) / (low + padding)))
    weight = _LONG_PHRASE_WEIGHT if _is_long_phrase(measure) else _WEIGHTS[measure.rank]
    chance_of_holding = float(ndtr(candidate.clarity - _EVEN_ODDS_CLARITY))
    return chance_of_holding * (weight * min(contrast, _ONE_SIDED) + contrast / 100)
