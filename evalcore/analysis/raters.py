"""What a set of votes says about models, and about the raters themselves."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import combinations

import numpy as np

from evalcore.analysis.comparison_records import Preferences
from evalcore.analysis.preferences import preferences
from evalcore.records.base import Interval, Record
from evalcore.records.votes import PREFERENCE, Vote, mirrored
from evalcore.stats.agreement import cohen_kappa
from evalcore.stats.intervals import Ints

PAIR_LABELS = ("A", "tie", "B")


class PairFigures(Preferences):
    """One rater's votes between two models."""

    rater: str
    a: str
    b: str
    unreadable: int


class Agreement(Record):
    """Two raters on the items that both gave a readable label."""

    raters: tuple[str, str]
    n: int
    observed: float
    kappa: float | None
    kappa_ci: Interval | None
    labels: tuple[str, ...]
    confusion: tuple[tuple[int, ...], ...]
    """A row for each label of the first rater, and a column for each of the second."""


class ModelRating(Record):
    """A Bradley-Terry rating by one rater's votes. The mean rating is 1000."""

    rater: str
    model: str
    rating: float
    ci: Interval
    ranks: tuple[int, int]


class VoteFigures(Record):
    """All that a file of votes shows."""

    pairs: tuple[PairFigures, ...]
    agreement: tuple[Agreement, ...]
    leaderboard: tuple[ModelRating, ...]
    notes: tuple[str, ...] = ()


def agreement(
    raters: tuple[str, str],
    first: Mapping[int, int],
    second: Mapping[int, int],
    labels: tuple[str, ...],
    questions: Ints | None = None,
) -> Agreement | None:
    """From each rater's label number by item; None if they share no item.

    `questions` has a number for each item, which the items on one repeated question share.
    """
    table = np.zeros((len(labels), len(labels)), dtype=np.int64)
    shared = list(first.keys() & second.keys())
    for item in shared:
        table[first[item], second[item]] += 1
    if not table.any():
        return None
    kappa, ci = cohen_kappa(table, None if questions is None else len(np.unique(questions[shared])))
    return Agreement(
        raters=raters,
        n=int(table.sum()),
        observed=float(np.trace(table) / table.sum()),
        kappa=kappa,
        kappa_ci=ci,
        labels=labels,
        confusion=table.tolist(),
    )


def label_numbers(votes: Mapping[int, Vote]) -> dict[int, int]:
    """The readable choices as positions in `PAIR_LABELS`."""
    return {item: PREFERENCE[v.choice] + 1 for item, v in votes.items() if v.choice in PREFERENCE}


def _numbered(keys: Sequence[Hashable]) -> Ints:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.int64)


def ratings(rater: str, votes: Sequence[Vote]) -> list[ModelRating] | None:
    """Best first. None when some models never meet, even through others."""
    from evalcore.stats.ratings import bradley_terry

    battles = [v for v in votes if v.choice in PREFERENCE and v.model_a != v.model_b]
    if not battles:
        return []
    models = sorted({model for vote in battles for model in (vote.model_a, vote.model_b)})
    number = {model: at for at, model in enumerate(models)}
    fitted = bradley_terry(
        np.array([number[vote.model_a] for vote in battles]),
        np.array([number[vote.model_b] for vote in battles]),
        np.array([(PREFERENCE[vote.choice] + 1) / 2 for vote in battles]),
        _numbered([vote.input_key or vote.case_id for vote in battles]),
    )
    if fitted is None:
        return None
    found = [
        ModelRating(rater=rater, model=m, **r._asdict())
        for m, r in zip(models, fitted, strict=True)
    ]
    return sorted(found, key=lambda rating: -rating.rating)


def vote_figures(votes: Sequence[Vote]) -> VoteFigures:
    """The figures of votes that came from one file."""
    by_rater: dict[str, dict[int, Vote]] = defaultdict(dict)
    for vote in votes:
        by_rater[vote.rater][vote.row] = vote
    sides: dict[frozenset[str], tuple[str, str]] = {}
    for vote in votes:
        sides.setdefault(frozenset((vote.model_a, vote.model_b)), (vote.model_a, vote.model_b))
    pairs, board, notes = [], [], []
    for rater, own in by_rater.items():
        meetings = defaultdict(list)
        for vote in own.values():
            meetings[sides[frozenset((vote.model_a, vote.model_b))]].append(vote)
        pairs += [_pair(rater, a, b, cast) for (a, b), cast in meetings.items() if a != b]
        rated = ratings(rater, list(own.values()))
        board += rated or []
        if rated is None:
            notes.append(f"No ratings for {rater}: some models never meet, even through others.")
    agreements = (
        agreement((x, y), label_numbers(by_rater[x]), label_numbers(by_rater[y]), PAIR_LABELS)
        for x, y in combinations(by_rater, 2)
    )
    return VoteFigures(
        pairs=tuple(pairs),
        agreement=tuple(filter(None, agreements)),
        leaderboard=tuple(board),
        notes=tuple(notes),
    )


def _pair(rater: str, a: str, b: str, votes: list[Vote]) -> PairFigures:
    readable = [vote for vote in votes if vote.choice in PREFERENCE]
    choices = (vote.choice if vote.model_a == a else mirrored(vote.choice) for vote in readable)
    cases = _numbered([vote.input_key or vote.case_id for vote in readable])
    found = preferences((PREFERENCE[choice] for choice in choices), cases)
    return PairFigures(
        **found.model_dump(), rater=rater, a=a, b=b, unreadable=len(votes) - len(readable)
    )
