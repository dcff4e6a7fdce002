"""Whose votes a verdict on preference rests on."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from evalcore.analysis.metrics import has_scores
from evalcore.analysis.pair_votes import ALL_PEOPLE, PairVotes, Rater, pair_votes
from evalcore.analysis.paired_values import Assistance, PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.rater_values import file_values, rater_values
from evalcore.analysis.tuned_labels import assistance_of
from evalcore.records.errors import EvalcoreError, NoVotesError
from evalcore.records.hints import Hint
from evalcore.records.runs import Run
from evalcore.records.text import find_name, listing, quoted, with_and


def raters_of(votes: PairVotes) -> list[Rater]:
    """Return everyone who has chosen between the answers: all people, each of them, and each judge."""
    raters = [ALL_PEOPLE] if votes.people else []
    raters += [Rater("reviewer", name) for name in votes.people]
    return raters + [Rater("judge", name) for name in votes.judges]


def preference_values(
    pairing: Pairing, rater: str | None = None, judge: str | None = None
) -> PairedValues:
    """Return the values that a verdict on preference rests on.

    `rater` is "people", a reviewer or a judge, whose votes then stand alone. By default they are
    people's with the help of a judge, or those of whichever has voted. That judge is `judge`, or
    else the main one.

    Raises a NoVotesError if nobody has chosen between the answers, and an EvalcoreError if others
    have, but not `rater`.
    """
    votes = pair_votes(pairing)
    if not raters_of(votes):
        raise NoVotesError(no_votes_message([pairing.a, pairing.b]))
    if rater:
        runs = f"runs {pairing.a.id} and {pairing.b.id}"
        return values_of(votes, find_rater(rater, raters_of(votes), runs))
    judge = judge if judge in votes.judges else votes.main_judge
    people = values_of(votes, ALL_PEOPLE)
    if judge is None:
        return people
    by_judge = values_of(votes, Rater("judge", judge))
    if not people.used_cases:
        return by_judge
    return replace(people, assistance=_assistance(votes, people, by_judge))


def people_values(votes: PairVotes) -> PairedValues | None:
    """Return the values of the default verdict on preference, if that verdict is people's."""
    if not votes.people:
        return None
    values = preference_values(votes.pairing)
    return values if values.used_cases and not values.by_judge else None


def values_of(votes: PairVotes, rater: Rater) -> PairedValues:
    """Return the values of one rater alone."""
    if rater.kind == "judge":
        if rater.name in votes.file_judges:
            values = file_values(votes, [votes.judges[rater.name]], rater.name)
            return replace(values, by_judge=True)
    elif rater.kind == "reviewer":
        by_place = votes.people[rater.name]
        if votes.in_file.choices and any(vote.source for vote in by_place.values()):
            return file_values(votes, [by_place], rater.name)
    elif votes.in_file.choices:
        voters = dict(votes.in_file.choices)
        for name, by_place in votes.sampled.choices.items():
            voters[name] = voters.get(name, {}) | by_place
        return file_values(votes, list(voters.values()), rater.name)
    sample = rater_values(votes, rater)
    return _conclusive_values(votes, rater, sample) or sample


def _conclusive_values(votes: PairVotes, rater: Rater, sample: PairedValues) -> PairedValues | None:
    """Return votes that are no random sample, if the pairs without one could not change the outcome.

    A file with votes on nearly every pair is such a case.
    """
    has_votes_beyond_sample = (~np.isnan(sample.gaps) & ~sample.counted).any()
    if sample.stopped_early or not has_votes_beyond_sample:
        return None
    voters = votes.cast_by(rater)
    unvoted = set(votes.differing_places).difference(*voters)
    if 2 * len(unvoted) >= len(votes.differing_places):
        return None
    whole = file_values(votes, voters, rater.name)
    whole = replace(whole, by_judge=sample.by_judge, flipped=sample.flipped)
    return None if whole.could_be_overturned() else whole


def _assistance(votes: PairVotes, people: PairedValues, judge: PairedValues) -> Assistance | None:
    """Return the judge's votes as help for people's, if it has seen all their cases and more.

    A judge that stopped once it was certain is no help, because such a stop overstates its lead.
    """
    if votes.in_file.choices or people.missing.any():
        return None  # These votes do not follow the random order.
    if judge.stopped_early or not judge.used_cases:
        return None
    queue = votes.index_by_place[votes.differing_places]
    judged = queue[judge.counted[queue]]
    if len(judged) <= people.used_cases or (people.used & ~judge.counted).any():
        return None
    # The judge's value may be anything that is fixed before people vote, so a failure is a tie.
    return assistance_of(votes, judge.rater or "", judged, np.nan_to_num(judge.gaps[judged]))


def judges_named(wanted: str, judges: Iterable[str]) -> list[str]:
    """Return the judges that a name may mean. It may leave out the provider and the criteria."""
    found = []
    for judge in judges:
        model = judge.partition(" (")[0]
        if any(find_name(wanted, [name]) for name in (judge, model, model.partition(":")[2])):
            found.append(judge)
    return found


def find_rater(wanted: str, raters: Sequence[Rater], runs: str = "these runs") -> Rater:
    """Return the rater of a name, or raise an EvalcoreError. `runs` says what they voted on."""
    # Where a name is taken twice, all people come before a reviewer, and a reviewer before a judge.
    by_name = {rater.name: rater for rater in reversed(raters)}
    if name := find_name(wanted, by_name):
        return by_name[name]
    judges = judges_named(wanted, [rater.name for rater in raters if rater.kind == "judge"])
    if len(judges) == 1:
        return Rater("judge", judges[0])
    if judges:
        names = ", ".join(f"“{name}”" for name in judges)
        raise EvalcoreError(f"{quoted(wanted)} has judged in several ways. Name one of {names}.")
    raise EvalcoreError(
        f"There are no votes by {quoted(wanted)} on {runs}. The rater can be "
        f"{listing(dict.fromkeys(rater.name for rater in raters))}."
    )


def no_votes_message(runs: Sequence[Run]) -> str:
    """Say that nobody has voted on some runs, and name the ways to a verdict."""
    ids = with_and([run.id for run in runs])
    message = (
        f"Nobody has chosen between the answers of runs {ids} yet. Review them on the "
        "Blind review page, or have a judge choose between two runs."
    )
    if unscored := [run.id for run in runs if not has_scores(run)]:
        message += (
            f" Run {unscored[0]} has no scores, but stored answers can also be scored "
            f"({Hint.RESCORE})."
        )
    return message
