"""Correcting the automatic grading by people's blind reviews.

Reviews are offered in one random order. Those from its start up to the first case that nobody has
reviewed are therefore a random sample, and only they enter an estimate.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import takewhile
from statistics import fmean

import numpy as np

from evalcore.analysis.pairing import Pairing
from evalcore.analysis.preferences import ByRater, PairVotes
from evalcore.records.base import Interval, Record
from evalcore.records.votes import Choice
from evalcore.stats.correction import corrected_gap, corrected_rate
from evalcore.stats.intervals import Estimate, Floats, paired, wilson

MIN_REVIEWS = 10
MARKS: dict[Choice, int] = {"fail": 0, "pass": 1}
Labels = dict[int, float]
"""By place in the order of review."""


class Corrected(Record):
    """The judge's own figure, beside the one that people's reviews correct it to."""

    what: str
    is_gap: bool
    between: tuple[str, str] | None = None
    """Models A and B, if the figure compares them."""
    judge: float
    judge_ci: Interval | None
    corrected: float
    corrected_ci: Interval | None
    reviews: int


def consensus(raters: ByRater, values: Mapping[Choice, int]) -> Labels:
    """The mean of all raters' labels."""
    given = defaultdict(list)
    for own in raters.values():
        for place, vote in own.items():
            if vote.choice in values:
                given[place].append(values[vote.choice])
    return {place: fmean(labels) for place, labels in given.items()}


def _one_for_each_question(pairing: Pairing, labels: Labels) -> Labels:
    """The labels at the first place of each question. Its other copies would add no evidence."""
    questions = pairing.questions_of(pairing.indexes_of(pairing.pairs)) if labels else None
    if questions is None:
        return labels
    first_places = {int(questions[place]): place for place in sorted(labels, reverse=True)}
    return {place: labels[place] for place in first_places.values()}


def _estimate(
    method: Callable[[Floats, Floats, Floats], Estimate],
    drawn: Iterable[int],
    people: Labels,
    judge: Labels,
) -> tuple[Estimate, int] | None:
    sample = [place for place in drawn if place in judge]
    if len(sample) < MIN_REVIEWS:
        return None
    rest = np.array([judge[place] for place in judge.keys() - set(sample)], dtype=float)
    own = (np.array([labels[place] for place in sample], dtype=float) for labels in (people, judge))
    return method(next(own), next(own), rest), len(sample)


def corrected_win_rate(
    pairing: Pairing,
    total: int,
    differing: list[int],
    drawn: list[int],
    people: Labels,
    leaning: Labels,
) -> list[Corrected]:
    """Pairs of identical answers are ties for everyone, so only the others are estimated."""
    judge = {place: leaning[place] for place in differing if place in leaning}
    judge = _one_for_each_question(pairing, judge)
    found = _estimate(corrected_gap, drawn, people, judge)
    if found is None:
        return []
    own = paired(np.array(list(judge.values()), dtype=float), binary=True)

    def rate(gap: float) -> float:
        return (gap * len(differing) / total + 1) / 2

    def rates(ci: Interval | None) -> Interval | None:
        return ci and (rate(ci[0]), rate(ci[1]))

    return [
        Corrected(
            what=f"Win rate of {pairing.b.model}, with identical answers as ties",
            is_gap=False,
            between=(pairing.a.model, pairing.b.model),
            judge=rate(own.value),
            judge_ci=rates(own.ci),
            corrected=rate(found[0].value),
            corrected_ci=rates(found[0].ci),
            reviews=found[1],
        )
    ]


def corrected_rates(
    pairing: Pairing, votes: PairVotes, passes: list[Labels]
) -> Iterable[Corrected]:
    """Each run's pass rate and their gap, where enough single answers have been marked."""
    a, b = (consensus(side, MARKS) for side in votes.marks)

    if not a and not b:
        return

    def gaps(first: Labels, second: Labels) -> Labels:
        return {place: second[place] - first[place] for place in first.keys() & second.keys()}

    for what, people, every_copy, is_gap in (
        (f"Pass rate of {pairing.a.model}", a, passes[0], False),
        (f"Pass rate of {pairing.b.model}", b, passes[1], False),
        (
            f"Gap in pass rate, {pairing.b.model} − {pairing.a.model}",
            gaps(a, b),
            gaps(*passes),
            True,
        ),
    ):
        judge = _one_for_each_question(pairing, every_copy)
        drawn = takewhile(people.__contains__, range(len(votes.pairs)))
        if found := _estimate(corrected_gap if is_gap else corrected_rate, drawn, people, judge):
            own = paired(np.array(list(judge.values())), binary=True)
            yield Corrected(
                what=what,
                is_gap=is_gap,
                between=(pairing.a.model, pairing.b.model) if is_gap else None,
                judge=own.value,
                judge_ci=own.ci if is_gap else wilson(own.value, len(judge)),
                corrected=found[0].value,
                corrected_ci=found[0].ci,
                reviews=found[1],
            )
