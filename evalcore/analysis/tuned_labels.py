"""Keeping the labels that tuned a rubric out of the evidence for it.

A judge has been told the answers to those cases, so it agrees with people there more than it will
anywhere else.
"""

import numpy as np

from evalcore.analysis.labels.seen import seen_questions
from evalcore.analysis.labels.split import is_held_out
from evalcore.analysis.pair_votes import PairVotes, voted_places
from evalcore.analysis.paired_values import Assistance
from evalcore.records.rubrics import Rubric
from evalcore.stats.intervals import Floats, Ints, Mask


def tuned_cases(votes: PairVotes, grader: str | None = None) -> Mask:
    """Return the reviewed cases that tuned a pairwise judge, or else the runs' own rubrics."""
    seen = {key for rubric in _rubrics_of(votes, grader) for key in _seen_by(votes, rubric)}
    is_tuned = np.zeros(votes.pairing.size, dtype=bool)
    if seen:
        is_tuned[[index for index, key in votes.reviewed_questions.items() if key in seen]] = True
    return is_tuned


def without_tuned(votes: PairVotes, values: Floats, grader: str | None = None) -> Floats:
    """Return a grader's value for each case, with NaN where the case's labels tuned it."""
    return np.where(tuned_cases(votes, grader), np.nan, values)


def assistance_of(votes: PairVotes, judge: str, indexes: Ints, gaps: Floats) -> Assistance | None:
    """Return a grader's gaps on some cases as help for people's estimate.

    Where it was tuned, its mean over the other cases takes the place of its gap. People's votes
    there then count as they stand, and say nothing about how far the grader is off.
    """
    is_tuned = tuned_cases(votes, judge)[indexes]
    if is_tuned.all():
        return None
    return Assistance(judge, indexes, np.where(is_tuned, gaps[~is_tuned].mean(), gaps))


def has_tested_a_draft(votes: PairVotes) -> bool:
    """Return whether a judge has been tried or taught on any of the reviewed questions."""
    store = votes.pairing.store
    tested = store.shown_labels.questions()
    tested.update(*(attempt.questions for attempt in store.label_attempts.all()))
    for grader in (None, *votes.judges):
        tested.update(*(rubric.tuned_on for rubric in _rubrics_of(votes, grader)))
    return bool(tested) and not tested.isdisjoint(votes.reviewed_questions.values())


def held_out_cases(votes: PairVotes) -> set[int]:
    """Return the indexes of the reviewed cases that are kept for testing a judge, if there is one."""
    if not votes.judges and not _rubrics_of(votes, None) and not has_tested_a_draft(votes):
        return set()
    shown = votes.pairing.store.shown_labels.questions()
    reviewed = votes.reviewed_questions
    return {index for index, key in reviewed.items() if is_held_out(key) and key not in shown}


def _seen_by(votes: PairVotes, rubric: Rubric) -> set[str]:
    identity = (rubric.fingerprint, *rubric.tuned_on)
    if identity not in votes.seen_by_rubric:
        pairing = votes.pairing
        voted = voted_places(votes.people).union(*map(voted_places, votes.marks))
        places = [(pairing.a.id, votes.pairs[place].a) for place in voted]
        places += [(pairing.b.id, votes.pairs[place].b) for place in voted]
        seen = seen_questions(pairing.store, rubric, places) if places else set()
        votes.seen_by_rubric[identity] = seen
    return votes.seen_by_rubric[identity]


def _rubrics_of(votes: PairVotes, grader: str | None) -> list[Rubric]:
    pairing = votes.pairing
    if grader and grader in votes.judges:
        record = pairing.store.judges.get(grader)
        return [record.criteria] if record and isinstance(record.criteria, Rubric) else []
    rubrics = []
    for scoring in (pairing.a.spec.scoring, pairing.b.spec.scoring):
        if scoring.rubric:
            rubrics += [scoring.rubric, *scoring.case_rubrics.values()]
    return rubrics
