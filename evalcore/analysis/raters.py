"""What a set of votes says about models, and about the raters themselves."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from pydantic import Field

from evalcore.analysis.battles import Battle, ModelRating, rate_models
from evalcore.analysis.comparison_records import Preferences
from evalcore.analysis.pair_votes import ALL_PEOPLE
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.rater_values import preferences, win_rate
from evalcore.datasets.choices import is_summary_column
from evalcore.records.base import Interval, Record
from evalcore.records.votes import PREFERENCE, Vote, mirrored
from evalcore.stats.agreement import cohen_kappa
from evalcore.stats.intervals import Floats, Ints

PAIR_LABELS = ("A", "tie", "B")
MARK_LABELS = ("fail", "pass")
_MOST_PEOPLE_SHOWN_APART = 20
LabelNumbers = dict[int, int]
"""One rater's label for each item, as its position in a tuple of labels such as `PAIR_LABELS`."""


class PairFigures(Preferences):
    """One rater's votes between two models.

    Attributes:
        rater: The rater's name.
        a: The first model.
        b: The second model.
        unreadable: The number of votes that named no choice. They are left out of the rate.
    """

    rater: str
    a: str
    b: str
    unreadable: int


class Agreement(Record):
    """How far two raters agree, on the items that both gave a readable label.

    Attributes:
        raters: The two raters' names.
        n: The number of items.
        observed: The share of items on which they agree.
        kappa: Cohen's kappa, or None if both always gave one label.
        kappa_ci: Its 95% interval, or None if there are too few items or no disagreements.
        labels: The labels that they could give.
        confusion: The number of items, with a row for each label of the first rater and a column
            for each label of the second. Several people on one item share it, which gives fractions.
    """

    raters: tuple[str, str]
    n: int
    observed: float
    kappa: float | None
    kappa_ci: Interval | None
    labels: tuple[str, ...]
    confusion: tuple[tuple[int | float, ...], ...]


class VoteFigures(Record):
    """The figures of a file of votes.

    Attributes:
        pairs: Each rater's wins and ties between each two models.
        agreement: The agreement between each two raters.
        leaderboard: Each rater's ratings of the models, best first.
        notes: Sentences on what could not be worked out.
        unrated: The raters whose votes give no ratings, because some models never meet in them.
            The JSON has this only as `notes`.
        pooled_raters: The number of people, if they are so many that they are shown as one rater.
            The JSON has this too only as `notes`.
    """

    pairs: tuple[PairFigures, ...]
    agreement: tuple[Agreement, ...]
    leaderboard: tuple[ModelRating, ...]
    notes: tuple[str, ...] = ()
    unrated: tuple[str, ...] = Field(default=(), exclude=True)
    pooled_raters: int = Field(default=0, exclude=True)


def label_numbers(votes: Mapping[int, Vote]) -> LabelNumbers:
    """Return the readable choices as positions in `PAIR_LABELS`."""
    return {
        item: PREFERENCE[vote.choice] + 1
        for item, vote in votes.items()
        if vote.choice in PREFERENCE
    }


def agreement(
    raters: tuple[str, str],
    first: LabelNumbers,
    second: LabelNumbers,
    *,
    labels: tuple[str, ...],
    questions: Ints | None = None,
) -> Agreement | None:
    """Measure the agreement of two raters, or return None if they labelled no item in common.

    `questions` has a number for each item, shared by the items on one repeated question.
    """
    shared_items = list(first.keys() & second.keys())
    if not shared_items:
        return None
    table = np.zeros((len(labels), len(labels)))
    for item in shared_items:
        table[first[item], second[item]] += 1
    distinct_questions = None if questions is None else len(np.unique(questions[shared_items]))
    return agreement_of_table(raters, table, labels, distinct_questions)


def agreement_of_table(
    raters: tuple[str, str], table: Floats, labels: tuple[str, ...], distinct_questions: int | None
) -> Agreement:
    """Measure the agreement in a confusion matrix, in which each item has a weight of one."""
    kappa, kappa_ci = cohen_kappa(table, distinct_questions)
    cells = np.round(table, 9).tolist()
    return Agreement(
        raters=raters,
        n=round(table.sum()),
        observed=float(np.trace(table) / table.sum()),
        kappa=kappa,
        kappa_ci=kappa_ci,
        labels=labels,
        confusion=[[int(cell) if cell.is_integer() else cell for cell in row] for row in cells],
    )


def most_reviewed(agreements: Sequence[Agreement]) -> Agreement:
    """Return the agreement that rests on the most reviews, if possible of all people together."""
    return max(agreements, key=lambda measured: (measured.n, is_summary_column(measured.raters[0])))


def agreements_among(
    by_rater: Mapping[str, LabelNumbers], labels: tuple[str, ...], questions: Ints | None = None
) -> list[Agreement]:
    """Measure the agreement of each two raters who labelled some items in common."""
    agreements = []
    for first, second in combinations(by_rater, 2):
        measured = agreement(
            (first, second), by_rater[first], by_rater[second], labels=labels, questions=questions
        )
        if measured:
            agreements.append(measured)
    return agreements


def ratings_by_rater(
    votes_by_rater: Mapping[str, Sequence[Vote]],
) -> tuple[tuple[ModelRating, ...], tuple[str, ...]]:
    """Return every rater's ratings, and the raters in whose votes some models never meet."""
    ratings = []
    unrated = []
    for rater, votes in votes_by_rater.items():
        rater_ratings = rate_models(rater, _battles(votes))
        if rater_ratings is None:
            unrated.append(rater)
        else:
            ratings += rater_ratings
    return tuple(ratings), tuple(unrated)


def _battles(votes: Sequence[Vote]) -> list[Battle]:
    choices = [vote for vote in votes if vote.choice in PREFERENCE and vote.model_a != vote.model_b]
    return [
        Battle(vote.model_a, vote.model_b, win_rate(PREFERENCE[vote.choice]), case)
        for vote, case in zip(choices, _case_numbers(choices).tolist(), strict=True)
    ]


def _case_numbers(votes: Sequence[Vote]) -> Ints:
    """Return a number for each vote, shared by the votes on one input."""
    keys = [vote.input_key or vote.case_id for vote in votes]
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return np.array([numbers[key] for key in keys], dtype=np.int64)


def vote_figures(votes: Sequence[Vote]) -> VoteFigures:
    """Work out the figures of votes that came from one file."""
    people = {vote.rater for vote in votes if not vote.by_judge}
    is_crowd = len(people) > _MOST_PEOPLE_SHOWN_APART
    votes_by_rater: dict[str, list[Vote]] = defaultdict(list)
    marks: dict[str, LabelNumbers] = defaultdict(dict)
    # Two models keep the sides on which they first appear in the file, for every rater.
    first_sides: dict[frozenset[str], tuple[str, str]] = {}
    for vote in _without_ties_of_failed_judges(votes):
        rater = ALL_PEOPLE.name if is_crowd and not vote.by_judge else vote.rater
        if vote.choice in MARK_LABELS:
            marks[rater].setdefault(vote.row, MARK_LABELS.index(vote.choice))
        if not vote.model_b:
            continue
        votes_by_rater[rater].append(vote)
        sides = (vote.model_a, vote.model_b)
        first_sides.setdefault(frozenset(sides), sides)

    pairs = []
    for rater, own_votes in votes_by_rater.items():
        by_matchup = defaultdict(list)
        for vote in own_votes:
            if vote.model_a != vote.model_b:
                by_matchup[first_sides[frozenset((vote.model_a, vote.model_b))]].append(vote)
        for (a, b), matchup_votes in by_matchup.items():
            pairs.append(_pair_figures(rater, a, b, matchup_votes))

    labels = {
        rater: label_numbers({vote.row: vote for vote in reversed(own_votes)})
        for rater, own_votes in votes_by_rater.items()
    }
    ratings, unrated = ratings_by_rater(votes_by_rater)
    return VoteFigures(
        pairs=tuple(pairs),
        agreement=(*agreements_among(labels, PAIR_LABELS), *agreements_among(marks, MARK_LABELS)),
        leaderboard=ratings,
        unrated=unrated,
        pooled_raters=len(people) if is_crowd else 0,
    )


def _without_ties_of_failed_judges(votes: Sequence[Vote]) -> list[Vote]:
    """Leave out the ties that identical answers get unasked, if they are all that a judge has."""

    def is_unasked(vote: Vote) -> bool:
        return vote.by_judge and bool(vote.a_key) and vote.is_on_identical

    asked = [vote for vote in votes if vote.by_judge and not is_unasked(vote)]
    failed = {vote.rater for vote in asked}
    failed -= {vote.rater for vote in asked if vote.choice in PREFERENCE}
    return [vote for vote in votes if not (vote.rater in failed and is_unasked(vote))]


def _pair_figures(rater: str, a: str, b: str, votes: list[Vote]) -> PairFigures:
    readable = [vote for vote in votes if vote.choice in PREFERENCE]
    choices = [vote.choice if vote.model_a == a else mirrored(vote.choice) for vote in readable]
    values = PairedValues.of_arrays(
        np.array([choice == "a" for choice in choices], dtype=float),
        np.array([choice == "b" for choice in choices], dtype=float),
        binary=True,
        questions=_case_numbers(readable),
    )
    values = replace(values, could_stop_early=any(vote.could_stop_early for vote in votes))
    return PairFigures(
        **preferences(values).model_dump(),
        rater=rater,
        a=a,
        b=b,
        unreadable=len(votes) - len(readable),
    )
