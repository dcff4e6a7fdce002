"""People's marks of pass or fail as paired values, which the automatic grading sharpens."""

from collections import defaultdict
from dataclasses import replace
from statistics import fmean

import numpy as np

from evalcore.analysis.metrics import PASS_RATE
from evalcore.analysis.pair_votes import PairVotes, VotesByRater
from evalcore.analysis.paired_values import CaseValues, PairedValues
from evalcore.analysis.rater_values import any_sequential, unbroken_start
from evalcore.analysis.tuned_labels import assistance_of
from evalcore.records.votes import Choice

MARK_VALUES: dict[Choice, int] = {"fail": 0, "pass": 1}


def mean_marks(by_rater: VotesByRater) -> dict[int, float]:
    """Return the mean of all raters' marks on each of one run's answers, by its place in review."""
    marks = defaultdict(list)
    for votes_by_place in by_rater.values():
        for place, vote in votes_by_place.items():
            if vote.choice in MARK_VALUES:
                marks[place].append(MARK_VALUES[vote.choice])
    return {place: fmean(place_marks) for place, place_marks in marks.items()}


def marked_values(votes: PairVotes, passes: PairedValues) -> PairedValues:
    """Return people's marks on both answers, for the cases that `passes` has graded.

    Only the unbroken start of the review queue counts. The `overall` estimate is the corrected gap
    in pass rate. It is valid however often a reviewer looks at it.
    """
    marks_a, marks_b = map(mean_marks, votes.sampled.marks)
    places = unbroken_start(range(len(votes.pairs)), marks_a.keys() & marks_b.keys())
    indexes = votes.index_by_place[places]
    a, b = np.full((2, votes.pairing.size), np.nan)
    a[indexes] = [marks_a[place] for place in places]
    b[indexes] = [marks_b[place] for place in places]

    markers = [marks for by_rater in votes.sampled.marks for marks in by_rater.values()]
    is_graded = ~np.isnan(passes.gaps)
    counted = is_graded & ~np.isnan(a)
    values = PairedValues(
        name=PASS_RATE,
        title=passes.title,
        a=CaseValues.of(a),
        b=CaseValues.of(b),
        in_sample=counted,
        counted=counted,
        binary=True,
        questions=passes.questions,
        tuning=passes.tuning,
        could_stop_early=len(places) < len(votes.pairs) or any_sequential(markers),
    )
    graded = votes.index_by_place[is_graded[votes.index_by_place]]
    # A run that stopped once it was certain overstates its lead, so its grading is no help.
    if len(graded) == values.used_cases or passes.stopped_early:
        return values
    return replace(values, assistance=assistance_of(votes, "", graded, passes.gaps[graded]))
