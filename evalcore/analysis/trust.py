"""Checking the automatic grading against people's blind reviews."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations, takewhile

import numpy as np

from evalcore.analysis.comparison_records import Preferences
from evalcore.analysis.corrected_estimates import (
    MARKS,
    MIN_REVIEWS,
    Corrected,
    Labels,
    consensus,
    corrected_rates,
    corrected_win_rate,
)
from evalcore.analysis.metrics import PASS_RATE, SCORE, Metric, resolve_metric, shared_scores
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.preferences import PairVotes, preference_verdict, preferences
from evalcore.analysis.raters import PAIR_LABELS, Agreement, agreement, label_numbers
from evalcore.records.base import Record
from evalcore.records.results import JUDGE
from evalcore.records.text import count, percent
from evalcore.records.votes import PREFERENCE
from evalcore.stats.intervals import Floats
from evalcore.store.queries import Measure

MARK_LABELS = ("fail", "pass")
JUDGE_ALONE = "the judge alone"


class Disagreement(Record):
    """A case on which the judge and a person differ."""

    index: int
    """Into the pairing."""
    about: str
    rater: str
    person: str
    judge: str
    note: str


class Trust(Record):
    """How far the automatic grading of two runs agrees with people."""

    verdict: str
    judge: str
    people: Preferences | None
    people_verdict: str | None
    with_judge: tuple[Agreement, ...]
    between_people: tuple[Agreement, ...]
    corrected: tuple[Corrected, ...]
    disagreements: tuple[Disagreement, ...]
    notes: tuple[str, ...]

    @property
    def corrected_verdict(self) -> str | None:
        """Which model is better once people's reviews have corrected the judge."""
        found = next((c for c in reversed(self.corrected) if c.between and c.corrected_ci), None)
        if found is None or found.corrected_ci is None or found.between is None:
            return None
        even, (a, b), (low, high) = 0 if found.is_gap else 0.5, found.between, found.corrected_ci
        outcome = (
            f"{b} is better"
            if low > even
            else f"{a} is better"
            if high < even
            else "there is no clear difference"
        )
        figure = "pass rate" if found.is_gap else "win rate"
        return f"On {figure}, corrected by {count(found.reviews, 'random review')}, {outcome}."


def trust(pairing: Pairing) -> Trust:
    """The judge is the pairwise one where there is one, else the rubric's, else the runs' scores."""
    votes = PairVotes(pairing)
    index = pairing.indexes_of(votes.pairs)
    judge, leaning = _judge_leaning(pairing, votes, index.tolist())
    passes = [_known(side[index]) for side in _reviewed(pairing, PASS_RATE)]
    grader = "the scorers" if pairing.a.spec.scoring.scorers else "the judge"
    differing = pairing.differing if votes.pairs else []
    chosen = {rater: label_numbers(votes.once(own)) for rater, own in votes.people.items()}
    marked = _marks(votes)
    reviewed = {place for own in chosen.values() for place in own}
    judged = {p: int(leaning[p]) + 1 for p in reviewed.intersection(differing) if p in leaning}
    answers = {answer for own in marked.values() for answer in own}
    graded = _by_answer(passes, answers)
    alone = _by_answer(_judges_own_passes(pairing, index.tolist()), answers)
    by_pair = pairing.questions_of(index)
    by_answer = None if by_pair is None else np.repeat(by_pair, 2)
    with_judge = [
        *(
            agreement((rater, judge), own, judged, PAIR_LABELS, by_pair)
            for rater, own in chosen.items()
        ),
        *(
            agreement((rater, grader), own, graded, MARK_LABELS, by_answer)
            for rater, own in marked.items()
        ),
        *(
            agreement((rater, JUDGE_ALONE), own, alone, MARK_LABELS, by_answer)
            for rater, own in marked.items()
        ),
    ]
    between = [
        agreement((x, y), labels[x], labels[y], names, questions)
        for labels, names, questions in (
            (chosen, PAIR_LABELS, by_pair),
            (marked, MARK_LABELS, by_answer),
        )
        for x, y in combinations(labels, 2)
    ]
    people = consensus(votes.people, PREFERENCE)
    drawn = list(takewhile(people.__contains__, differing))
    preferred = None
    if drawn:
        preferred = preferences((people[p] for p in drawn), pairing.questions_of(index[drawn]))
    seen = votes.drawn_by(judge) if judge in votes.judges else len(votes.pairs)
    at_random = {place: value for place, value in leaning.items() if place < seen}
    set_aside = len(reviewed.intersection(differing).difference(drawn))
    agreements = tuple(filter(None, with_judge))
    return Trust(
        verdict=_verdict(agreements),
        judge=judge,
        people=preferred,
        people_verdict=preferred
        and preference_verdict(
            "Where the answers differ, people", pairing.a.model, pairing.b.model, preferred
        ),
        with_judge=agreements,
        between_people=tuple(filter(None, between)),
        corrected=(
            *corrected_win_rate(pairing, len(votes.pairs), differing, drawn, people, at_random),
            *corrected_rates(pairing, votes, passes),
        ),
        disagreements=tuple(_disagreements(pairing, votes, index.tolist(), judged, graded)),
        notes=tuple(_notes(pairing, agreements, set_aside)) if agreements else (),
    )


def _reviewed(pairing: Pairing, metric: str) -> tuple[Floats, Floats]:
    return pairing.values(resolve_metric(pairing.a, pairing.b, metric)[0].as_reviewed())


def _by_answer(passes: list[Labels], answers: set[int]) -> dict[int, int]:
    return {n: round(passes[n % 2][n // 2]) for n in answers if n // 2 in passes[n % 2]}


def _judges_own_passes(pairing: Pairing, index: list[int]) -> list[Labels]:
    """Where scorers stand beside the rubric's judge, they could hide its faults."""
    if not pairing.a.spec.scoring.scorers or JUDGE not in shared_scores(pairing.a, pairing.b):
        return [{}, {}]
    own = Measure(scorers=(JUDGE,), first_repeat=True)
    return [_known(side[index]) for side in pairing.values(Metric(JUDGE, own, own))]


def _notes(pairing: Pairing, agreements: tuple[Agreement, ...], set_aside: int) -> Iterable[str]:
    scoring = pairing.a.spec.scoring
    if alone := [found for found in agreements if found.raters[1] == JUDGE_ALONE]:
        yield f"Without the scorers, {_share(max(alone, key=lambda found: found.n))}."
    elif scoring.judge and JUDGE not in scoring.deciding:
        yield "The judge of the sample is unchecked: mark some of its answers pass or fail."
    if set_aside:
        yield (
            f"The votes on {count(set_aside, 'pair')} count for agreement alone: they enter an "
            "estimate once the blind review has reached them, which keeps the sample random."
        )
    if max(pairing.a.spec.repeats, pairing.b.spec.repeats) > 1:
        yield "The reviews, and the grading beside them, are of each case's first repeat."


def _known(values: Floats) -> Labels:
    return {place: value for place, value in enumerate(values.tolist()) if value == value}


def _judge_leaning(pairing: Pairing, votes: PairVotes, index: list[int]) -> tuple[str, Labels]:
    if votes.latest_judge and 0 in votes.judges[votes.latest_judge]:
        cast = votes.judges[votes.latest_judge]
        return votes.latest_judge, {
            p: PREFERENCE[v.choice] for p, v in cast.items() if v.choice in PREFERENCE
        }
    scoring, metric, name = pairing.a.spec.scoring, SCORE, "the scores"
    if scoring.judge and JUDGE in scoring.deciding and JUDGE in shared_scores(pairing.a, pairing.b):
        metric, name = JUDGE, f"{scoring.judge.label} (by the rubric)"
    a, b = _reviewed(pairing, metric)
    return name, _known(np.sign(b - a)[index])


def _marks(votes: PairVotes) -> dict[str, dict[int, int]]:
    """Each rater's marks by answer. The same text from both runs is one answer."""
    marked: dict[str, dict[int, int]] = defaultdict(dict)
    for side, raters in enumerate(votes.marks):
        for rater, own in raters.items():
            for place, vote in votes.once(own).items():
                if side == 0 or votes.pairs[place].a_key != votes.pairs[place].b_key:
                    marked[rater][2 * place + side] = MARKS[vote.choice]
    return marked


def _disagreements(
    pairing: Pairing,
    votes: PairVotes,
    index: list[int],
    judged: dict[int, int],
    graded: dict[int, int],
) -> Iterable[Disagreement]:
    names = (pairing.a.model, "a tie", pairing.b.model)
    for rater, own in votes.people.items():
        for place, label in label_numbers(votes.once(own)).items():
            if judged.get(place, label) != label:
                said = {
                    "person": names[label],
                    "judge": names[judged[place]],
                    "note": own[place].note,
                }
                yield Disagreement(index=index[place], about="Which is better", rater=rater, **said)
    for rater, marks in _marks(votes).items():
        for answer, mark in marks.items():
            if graded.get(answer, mark) != mark:
                place, side = divmod(answer, 2)
                said = {"person": MARK_LABELS[mark], "judge": MARK_LABELS[1 - mark]}
                note = votes.marks[side][rater][place].note
                about = f"The answer of {names[2 * side]}"
                yield Disagreement(index=index[place], about=about, rater=rater, note=note, **said)


def _share(found: Agreement) -> str:
    person, judge = found.raters
    return f"{person} and {judge} agree on {percent(found.observed)} of {count(found.n, 'review')}"


def _verdict(agreements: tuple[Agreement, ...]) -> str:
    if not agreements:
        return "Nobody has reviewed these answers yet, so the automatic grading is unchecked."
    most = max(agreements, key=lambda found: found.n)
    text = _share(most)
    if most.n < 2 * MIN_REVIEWS or most.kappa is None:
        why = "too few" if most.n < 2 * MIN_REVIEWS else "too alike"
        return f"Too early to say: {text}, which are {why} to tell agreement from luck."
    low, high = most.kappa_ci or (most.kappa, most.kappa)
    text += f" (kappa {most.kappa:.2f}, where 0 is luck and 1 is perfect)."
    if most.kappa >= 0.6 and low >= 0.4:
        return f"The automatic grading can be trusted here: {text}"
    if most.kappa < 0.4 and high < 0.6:
        return f"Do not trust the automatic grading alone: {text}"
    return f"The automatic grading is only partly confirmed: {text} More reviews would tell."
