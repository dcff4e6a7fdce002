"""What a pairwise judge made of two runs' answers."""

from dataclasses import dataclass, replace

import numpy as np

from evalcore.analysis.comparison_records import Pairwise
from evalcore.analysis.pair_votes import PairVotes, Rater
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.rater_values import preferences, rater_values, win_rate
from evalcore.datasets.dataset_votes import has_choices
from evalcore.stats.intervals import Ints


@dataclass(frozen=True, kw_only=True)
class PairwiseFacts:
    """A judge's figures, with the other facts that its verdict states."""

    figures: Pairwise
    pairs_judged: int
    pairs_available: int
    other_judges: tuple[str, ...]


def pairwise_facts(
    pairing: Pairing, judge: str | None, clusters: Ints | None = None
) -> PairwiseFacts | None:
    """Return the figures of the named judge, or else of the one that voted last.

    Return None if that judge has not seen a random sample of these answers. `clusters` has a number
    for each case, which related cases share.
    """
    if not pairing.store.votes.latest_by_a_judge() and not has_choices(pairing.a.dataset):
        return None
    votes = PairVotes(pairing)
    judge = judge or votes.latest_judge
    if judge is None:
        return None
    values = replace(rater_values(votes, Rater("judge", judge)), clusters=clusters)
    if not values.counted.any():
        return None

    used_places = np.flatnonzero(values.used[votes.index_by_place]).tolist()
    used_votes = [votes.judges[judge][place] for place in used_places]
    flips = sum(vote.flipped for vote in used_votes)
    # Identical answers tie without a call, so they had no chance to flip.
    # Nor had a file's judge, of which one verdict is known.
    could_flip = sum(vote.a_key != vote.b_key and not vote.source for vote in used_votes)
    figures = Pairwise(
        **preferences(values).model_dump(),
        judge=judge,
        flips=flips,
        flip_rate=flips / could_flip if could_flip else None,
        flagged=sum(vote.flagged for vote in used_votes),
        unscored=int(values.missing.sum()),
        length_adjusted_win_rate_b=_win_rate_at_equal_length(votes, values, used_places),
        verdict="",
    )
    return PairwiseFacts(
        figures=figures,
        pairs_judged=int(values.counted.sum()),
        pairs_available=len(votes.pairs),
        other_judges=tuple(name for name in votes.judges if name != judge),
    )


def _win_rate_at_equal_length(
    votes: PairVotes, values: PairedValues, places: list[int]
) -> float | None:
    if not places:
        return None
    # This module loads scipy.sparse, which a comparison without a judge should not wait for.
    from evalcore.stats.ratings import length_adjusted

    gaps = values.gaps[votes.index_by_place[places]]
    b_won = np.array([win_rate(gap) for gap in gaps.tolist()])
    length_gaps = np.array([votes.pairs[place].length_gap for place in places], dtype=float)
    return length_adjusted(b_won, length_gaps)
