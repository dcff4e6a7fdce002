"""What a rater's votes say of a run against its baseline, as a gate counts them."""

from dataclasses import dataclass, replace

import numpy as np

from evalcore.analysis.pair_votes import PairVotes
from evalcore.analysis.paired_values import CaseValues, PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.stats.intervals import Estimate, Mask, mean_interval, sums_of


@dataclass(frozen=True)
class BaselineVotes:
    """The votes on the pairs that a gate is about. A is the baseline, and B the run under test.

    Attributes:
        pairs: The number of pairs of answers, including identical ones.
        differing: How many of them have two different answers.
        voted: How many of those have a readable vote that counts.
        gap: B's share of wins less A's over all the pairs, with identical answers as ties. It is
            None if the votes are no sound basis for one.
        flips: The number of pairs on which a judge changed its mind with the order.
        gap_if_flips_lost: The gap if each of those were a win for the baseline.
    """

    pairs: int
    differing: int
    voted: int
    gap: Estimate | None
    flips: int = 0
    gap_if_flips_lost: Estimate | None = None


def baseline_votes(
    votes: PairVotes, values: PairedValues | None, sample: int | None = None
) -> BaselineVotes:
    """Count a rater's `values`, if there are any, over all pairs or the first `sample` of them."""
    pairing = votes.pairing
    pairs = (votes.pairs or pairing.pairs)[:sample]
    differing_places = set(votes.differing_places if votes.pairs else pairing.differing_places)
    if values is not None and values.by_judge:
        differing_places.update(votes.places_to_judge)
    drawn, differs = np.zeros((2, pairing.size), dtype=bool)
    if pairs:
        indexes = pairing.indexes_of(pairs)
        drawn[indexes] = True
        differs[indexes] = [pair.place in differing_places for pair in pairs]
    if values is None:
        unknown = np.full(pairing.size, np.nan)
        values = PairedValues.of_arrays(unknown, unknown, binary=True, questions=pairing.questions)

    is_complete = not np.isnan(values.gaps[differs]).any()
    voted = differs if is_complete else differs & values.used
    flipped = voted & (False if values.flipped is None else values.flipped)
    gap = gap_if_flips_lost = None
    if is_complete and pairs:
        gap = _gap_over(values, drawn, ties=~differs, losses=np.zeros_like(drawn))
        gap_if_flips_lost = _gap_over(values, drawn, ties=~differs, losses=flipped)
    elif values.overall and not values.missing.any():
        if not values.by_judge:
            gap = _with_identical_pairs(values.overall, differs, drawn, pairing)
        elif values.stopped_early:
            gap = values.overall
    return BaselineVotes(
        pairs=len(pairs),
        differing=int(differs.sum()),
        voted=int(voted.sum()),
        gap=gap,
        flips=int(flipped.sum()),
        gap_if_flips_lost=gap_if_flips_lost,
    )


def _gap_over(values: PairedValues, drawn: Mask, *, ties: Mask, losses: Mask) -> Estimate:
    """Estimate the gap once every pair has its vote, so that their number was fixed beforehand."""
    wins_a = np.where(ties, 0.0, np.where(losses, 1.0, values.a.values))
    wins_b = np.where(ties | losses, 0.0, values.b.values)
    whole = replace(
        values,
        a=CaseValues.of(wins_a),
        b=CaseValues.of(wins_b),
        could_stop_early=False,
        extensions=0,
    )
    return whole.estimate(drawn)


def _with_identical_pairs(gap: Estimate, differs: Mask, drawn: Mask, pairing: Pairing) -> Estimate:
    """Spread people's gap, which is over the answers that differ, over all the pairs.

    The share of answers that differ is itself an estimate, so each end of the interval takes the
    end of that share's interval which moves it outwards.
    """
    share = float(differs[drawn].mean())
    if share == 1 or gap.ci is None:
        return gap._replace(value=gap.value * share)
    questions = None if pairing.questions is None else pairing.questions[drawn]
    shares = mean_interval(sums_of(differs[drawn].astype(float), questions), binary=True) or (0, 1)
    low, high = gap.ci
    ci = (min(low * each for each in shares), max(high * each for each in shares))
    return Estimate(gap.value * share, ci)


def newly_unanswered(pairing: Pairing) -> int:
    """Return how many cases B failed to answer, apart from those on which A failed too."""
    results = pairing.store.results
    failed_in_a = np.isin(pairing.positions_a, results.positions(pairing.a.results_id, "error"))
    failed_in_b = results.positions(pairing.b.results_id, "error")
    return len(set(failed_in_b) - set(pairing.positions_b[failed_in_a].tolist()))
