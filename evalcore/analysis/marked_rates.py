"""The pass rate of a run without scores, by people's marks alone."""

from typing import NamedTuple

import numpy as np

from evalcore.analysis.pair_votes import pair_votes
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.rater_values import unbroken_start
from evalcore.records.base import Interval
from evalcore.stats.intervals import mean_interval, sums_of


class MarkedRate(NamedTuple):
    """The share of a random sample of answers that people passed, with its 95% interval."""

    model: str
    answers: int
    rate: float
    ci: Interval | None


def marked_rate(pairing: Pairing) -> MarkedRate | None:
    """Return the rate of a run that is paired with itself, over the unbroken start of its queue.

    Several people's marks on one answer are averaged. Without such marks, it returns None.
    """
    votes = pair_votes(pairing)
    passes: dict[int, list[bool]] = {}
    for by_place in votes.sampled.marks[0].values():
        for place, mark in by_place.items():
            if mark.choice in ("pass", "fail"):
                passes.setdefault(place, []).append(mark.choice == "pass")
    places = unbroken_start(range(len(votes.pairs)), passes)
    if not places:
        return None
    values = np.array([np.mean(passes[place]) for place in places])
    questions = pairing.questions
    if questions is not None:
        questions = questions[votes.index_by_place[places]]
    ci = mean_interval(sums_of(values, questions), binary=True)
    return MarkedRate(pairing.name_a, len(places), float(values.mean()), ci)
