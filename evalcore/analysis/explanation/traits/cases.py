"""Finding the cases that have a trait, among the answers of any number of runs."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from evalcore.analysis.explanation.halves import sample_size
from evalcore.analysis.explanation.traits.answers import Answers
from evalcore.analysis.explanation.traits.catalog import (
    CATALOG,
    LENGTH,
    LENGTH_IN_CHARACTERS,
    MAIN_TRAITS,
)
from evalcore.analysis.explanation.traits.languages import LANGUAGES, OTHER_LANGUAGE
from evalcore.analysis.explanation.traits.measures import KEY_PREFIX, Measure
from evalcore.analysis.explanation.traits.phrases import phrase_measure
from evalcore.analysis.found_cases import FoundCases, Span
from evalcore.records.errors import EvalcoreError
from evalcore.records.output_calls import split_for_reader
from evalcore.records.runs import Run
from evalcore.records.text import quoted, valid_unicode
from evalcore.stats.intervals import Floats, Ints, Mask
from evalcore.store import Store

_BY_KEY = {measure.key: measure for measure in (*CATALOG, OTHER_LANGUAGE, *LANGUAGES.values())}
_EXTREME_SHARE = 0.2


def standard_traits() -> dict[str, str]:
    """Return the names, by key, of the traits that cases can be filtered by without a search."""
    return {measure.key: measure.name for measure in (*MAIN_TRAITS, OTHER_LANGUAGE)}


def trait_cases(store: Store, runs: Sequence[Run], key: str) -> FoundCases:
    """Return the cases in which any of the runs' answers has a trait.

    For an amount such as length, they are the fifth of the cases in which the runs differ most.
    For one run, they are the fifth with the most of it.

    Raises:
        EvalcoreError: If the key is not that of a trait.
    """
    measure = _measure_of(key)
    # Characters give the order that a reader expects in any script, and words do not.
    measured = LENGTH_IN_CHARACTERS if measure is LENGTH else measure
    with store.database.read():
        positions, own_positions, is_sample = _sample(store, runs)
        questions = None
        if measure is OTHER_LANGUAGE:
            questions = store.texts.input_starts(runs[0], positions.tolist())
        answers = []
        for run, own in zip(runs, own_positions, strict=True):
            at = own[own >= 0].tolist()
            asked = [questions[index] for index in np.flatnonzero(own >= 0)] if questions else None
            answers.append(Answers(store.texts.answers(run, at), asked, store.texts.flags(run, at)))
    values = np.full((len(runs), len(positions)), np.nan)
    for row, own, each in zip(values, own_positions, answers, strict=True):
        row[own >= 0] = measured.values(each)

    name = measure.name
    if measure.unit is None:
        found = (values > 0).any(axis=0)
    else:
        found = _extremes(values)
        name += ", where it is greatest" if len(runs) == 1 else ", where the answers differ most"
    return FoundCases(
        name=name,
        positions=np.sort(positions[found]),
        sample_size=len(positions) if is_sample else None,
        spans=partial(_spans_in_words, measure.spans) if measure.spans else None,
    )


def _spans_in_words(spans: Callable[[str], list[Span]], output: str) -> list[Span]:
    words, _ = split_for_reader(output)
    return spans(words)


def _measure_of(key: str) -> Measure:
    key = valid_unicode(key)
    measure = _BY_KEY.get(key)
    if measure is None and key.startswith(KEY_PREFIX):
        place, _, phrase = key.removeprefix(KEY_PREFIX).partition(":")
        measure = phrase_measure(place, phrase)
    if measure is None:
        raise EvalcoreError(f"There is no trait {quoted(key.removeprefix(KEY_PREFIX))}.")
    return measure


def _sample(store: Store, runs: Sequence[Run]) -> tuple[Ints, list[Ints], bool]:
    """Choose the cases to look through, in the random order that the search for traits follows.

    Returns:
        Their positions in the first run's dataset. Then, for each run, their positions in its own
        dataset, with −1 where it has no answer. Then whether any answered case was left out.
    """
    first = runs[0]
    order = store.texts.shuffled_positions(first)["position"]
    chars = np.zeros(len(order), dtype=np.int64)
    own_positions = []
    for run in runs:
        own = np.arange(first.dataset.size)
        if run.dataset.id != first.dataset.id:
            shared = store.queries.shared_cases(first, run)
            own = np.full(first.dataset.size, -1)
            own[shared["a"]] = shared["b"]
        own = own[order]
        sizes = np.full(run.dataset.size, -1)
        if run.has_text:
            answered = store.texts.answer_sizes(run)
            sizes[answered["position"]] = answered["chars"]
        own[sizes[own] < 0] = -1
        chars += np.where(own >= 0, sizes[own], 0)
        own_positions.append(own)

    answered_by_any = np.flatnonzero((np.array(own_positions) >= 0).any(axis=0))
    kept = answered_by_any[: sample_size(chars[answered_by_any])]
    return order[kept], [own[kept] for own in own_positions], len(kept) < len(answered_by_any)


def _extremes(values: Floats) -> Mask:
    """Mark the cases whose values are furthest apart, or greatest if there is one row of them."""
    sizes = np.fmax.reduce(values, axis=0)
    if len(values) > 1:
        sizes = sizes - np.fmin.reduce(values, axis=0)
    sizes = np.nan_to_num(sizes)
    if not len(sizes):
        return np.zeros(0, dtype=bool)
    extreme: Mask = (sizes > 0) & (sizes >= np.quantile(sizes, 1 - _EXTREME_SHARE))
    return extreme
