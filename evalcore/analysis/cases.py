"""Choosing and reading the cases behind a comparison, a page at a time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

import numpy as np

from evalcore.analysis.found_cases import Span
from evalcore.analysis.metrics import (
    PASS_RATE,
    SCORE,
    default_metric,
    file_score_of,
    is_preference,
)
from evalcore.analysis.pair_votes import pair_votes
from evalcore.analysis.paired_values import CaseFilter, PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.preference import preference_values
from evalcore.analysis.score_values import score_values_or_blank
from evalcore.analysis.slices import groups_of
from evalcore.records.datasets import Case
from evalcore.records.errors import NoVotesError
from evalcore.records.questions import with_own_context
from evalcore.records.results import Result
from evalcore.records.runs import Run
from evalcore.records.votes import Vote
from evalcore.stats.intervals import Ints, Mask
from evalcore.store import Store

CaseOrder = Literal["dataset", "worst first", "best first"]
MarkedText = list[tuple[str, bool]]
"""A text in pieces, each with whether it is marked as different."""
MAX_DIFF_WORDS = 10_000
_WORD = re.compile(r"\w+|[^\w\s]")
"""A word, or a mark of punctuation."""


@dataclass(frozen=True)
class CasePair:
    """A case with both runs' results for it. Each run has a result for each repeat."""

    case: Case
    a: list[Result]
    b: list[Result]


@dataclass(frozen=True)
class CaseVotes:
    """Every vote on one case, turned so that "a" means run A."""

    choices: Sequence[Vote] = ()
    marks_on_a: Sequence[Vote] = ()
    marks_on_b: Sequence[Vote] = ()


def values_behind(
    pairing: Pairing, metric: str | None, rater: str | None = None
) -> PairedValues | None:
    """Return the values by which a comparison on a metric counts its cases, if not by passes."""
    runs = [pairing.a, pairing.b]
    if is_preference(metric, rater, runs):
        try:
            return preference_values(pairing, rater)
        except NoVotesError:
            return None
    metric = metric or default_metric(runs)
    if file_score_of(pairing.a, metric) or file_score_of(pairing.b, metric):
        return score_values_or_blank(pairing, metric)
    return None


def select_cases(
    pairing: Pairing,
    case_filter: CaseFilter = "all",
    *,
    values: PairedValues | None = None,
    within: tuple[str, str] | None = None,
    search: str = "",
    order: CaseOrder = "dataset",
    case_id: str | None = None,
) -> list[int]:
    """Return the indexes, in the pairing, of the cases that match.

    The filter and the order both follow `values`. Without them, cases are filtered by their passes
    and ordered by their scores. `within` is a slice's column and value. A `case_id` selects that
    one case, whatever else is asked for.
    """
    if case_id:
        position = pairing.store.queries.position_of(pairing.a, case_id)
        return list(np.flatnonzero(pairing.positions_a == position).tolist())

    filtered_by = values or score_values_or_blank(pairing, PASS_RATE)
    matching = filtered_by.matching(case_filter)
    if case_filter == "all" and filtered_by.rater:
        matching = pairing.in_sample  # The pairs that nobody has voted on can be read as well.
    if within:
        column, value = within
        matching = matching & groups_of(pairing, column).get(value, False)
    if search:
        matching = matching & cases_with_text(pairing.store, pairing.sides, search)
    indexes = np.flatnonzero(matching)

    if order != "dataset":
        ordered_by = values or score_values_or_blank(pairing, SCORE)
        gaps = ordered_by.gaps[indexes]
        if order == "best first":
            gaps = -gaps
        indexes = indexes[np.argsort(gaps, kind="stable")]
    return list(indexes.tolist())


def cases_with_text(store: Store, sides: Sequence[tuple[Run, Ints]], text: str) -> Mask:
    """Return which of some cases hold a text. `sides` has each run with its positions of them."""
    hits = store.queries.search([run for run, _ in sides], text)
    has_text = np.zeros(len(sides[0][1]), dtype=bool)
    for run, positions in sides:
        has_text |= np.isin(positions, hits["position"][hits["run_id"] == int(run.results_id)])
    return has_text


def read_pairs(pairing: Pairing, indexes: Sequence[int]) -> list[CasePair]:
    """Read the texts and scores of a few cases."""
    store = pairing.store
    positions_a = [int(pairing.positions_a[index]) for index in indexes]
    positions_b = [int(pairing.positions_b[index]) for index in indexes]
    with store.database.read():
        cases = store.datasets.at(pairing.a.dataset, positions_a, outputs=False)
        results_a = read_results(store, pairing.a, positions_a, pairing.a, cases)
        results_b = read_results(store, pairing.b, positions_b, pairing.a, cases)
    return [CasePair(*parts) for parts in zip(cases, results_a, results_b, strict=True)]


def read_results(
    store: Store, run: Run, positions: Sequence[int], first: Run, cases: Sequence[Case]
) -> list[list[Result]]:
    """Read a run's results for some `cases` of the `first` run's dataset.

    `positions` are those of the same cases in the run's own dataset, and negative where it lacks
    one. An answer to another version of a case is given the context of its own version.
    """
    present = [position for position in positions if position >= 0]
    results = store.results.at(run, present)
    if run.dataset.id != first.dataset.id:
        shown = dict(zip(positions, cases, strict=True))
        for own in store.datasets.at(run.dataset, present, outputs=False):
            results[own.position] = [
                replace(result, answer=with_own_context(result.answer, shown[own.position], own))
                for result in results.get(own.position, [])
            ]
    return [results.get(position, []) for position in positions]


def votes_on(pairing: Pairing, indexes: Sequence[int]) -> list[CaseVotes]:
    """Return the votes on a few cases, whether or not they enter an estimate."""
    votes = pair_votes(pairing)
    found = []
    for index in indexes:
        places = np.flatnonzero(votes.index_by_place == index)
        if not len(places):
            found.append(CaseVotes())
            continue
        place = int(places[0])
        on_a, on_b = (
            [by_place[place] for by_place in marks.values() if place in by_place]
            for marks in votes.marks
        )
        found.append(CaseVotes(votes.at(place), on_a, on_b))
    return found


def is_too_long_to_diff(text: str) -> bool:
    """Return whether `word_diff` would leave the end of this text unmarked."""
    return len(_WORD.findall(text)) > MAX_DIFF_WORDS


def word_diff(a: str, b: str) -> tuple[MarkedText, MarkedText]:
    """Split two texts into pieces, and mark the pieces that the other text lacks.

    The end of a very long text is left unmarked, because matching takes quadratic time and memory.
    """
    from rapidfuzz.distance import Indel

    words_a = list(islice(_WORD.finditer(a), MAX_DIFF_WORDS))
    words_b = list(islice(_WORD.finditer(b), MAX_DIFF_WORDS))
    only_in_a, only_in_b = [], []
    for step in Indel.opcodes([word[0] for word in words_a], [word[0] for word in words_b]):
        if step.tag != "equal":
            only_in_a.append(words_a[step.src_start : step.src_end])
            only_in_b.append(words_b[step.dest_start : step.dest_end])
    return _marked(a, only_in_a), _marked(b, only_in_b)


def _marked(text: str, phrases: Sequence[Sequence[re.Match[str]]]) -> MarkedText:
    """Split a text so that each phrase, which is given as its words, is a marked piece."""
    return marked_spans(text, [(words[0].start(), words[-1].end()) for words in phrases if words])


def marked_spans(text: str, spans: Sequence[Span]) -> MarkedText:
    """Split a text so that each of some spans, which are in order, is a marked piece."""
    pieces = []
    done = 0
    for start, end in spans:
        pieces += [(text[done:start], False), (text[start:end], True)]
        done = end
    pieces.append((text[done:], False))
    return pieces
