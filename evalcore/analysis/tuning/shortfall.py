"""How many more labels are needed before a taught judge can be tested."""

from collections.abc import Callable, Collection, Sequence
from math import comb

from evalcore.analysis.labels.change import MIN_QUESTIONS
from evalcore.analysis.labels.records import Basis, Label
from evalcore.analysis.labels.split import is_held_out
from evalcore.analysis.pair_votes import pair_votes, voted_places
from evalcore.analysis.pairing import Pairing
from evalcore.records.datasets import Case
from evalcore.records.question_keys import question_of
from evalcore.stats.intervals import ALPHA

_CASES_AT_ONCE = 200


def cases_to_review(
    pairing: Pairing,
    basis: Basis,
    held_out: Sequence[Label],
    tuned_on: Collection[str],
    counts: Callable[[Case], bool],
) -> int | None:
    """Follow the order of a blind review until enough held-out questions have a label.

    Args:
        pairing: The two runs to review, or one run that is paired with itself.
        basis: What the reviewer is asked to do.
        held_out: The held-out labels that there are already.
        tuned_on: The questions that have tuned the rubric, and so can never test it.
        counts: Tells whether a label on a case would be used.

    Returns:
        The number of cases on the way that nobody has reviewed, or None if the cases run out.
    """
    sampled = pair_votes(pairing).sampled
    if basis == "choices":
        pairs = [pairing.pairs[place] for place in pairing.differing_places]
        reviewed = voted_places(sampled.choices)
    else:
        pairs = pairing.pairs
        reviewed = voted_places(sampled.marks[0]) & voted_places(sampled.marks[1])

    questions = {label.question for label in held_out}
    to_review = 0
    for start in range(0, len(pairs), _CASES_AT_ONCE):
        chunk = pairs[start : start + _CASES_AT_ONCE]
        positions = sorted(pair.a for pair in chunk)
        cases = pairing.store.datasets.at(pairing.a.dataset, positions, outputs=False)
        by_position = {case.position: case for case in cases}
        for pair in chunk:
            if pair.place not in reviewed:
                to_review += 1
            case = by_position[pair.a]
            question = question_of(case)
            if is_held_out(question) and question not in tuned_on and counts(case):
                questions.add(question)
            if to_review and len(questions) >= MIN_QUESTIONS:
                return to_review
    return None


def new_questions_for(missing: int) -> int:
    """Return how many new questions give `missing` held-out ones, 19 times in 20."""
    size = missing
    while sum(comb(size, held_out) for held_out in range(missing)) > ALPHA * 2**size:
        size += 1
    return size
