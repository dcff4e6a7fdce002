"""The votes between each two of several runs, and what one rater made of each two."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from evalcore.analysis.leader import Matchup
from evalcore.analysis.pair_votes import ALL_PEOPLE, PairVotes, Rater, pair_votes
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.preference import raters_of, values_of
from evalcore.analysis.voted_runs import runs_voted_against
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.records.votes import person_key
from evalcore.store import Store


def votes_against(
    store: Store, runs: Sequence[Run], a: int, others: range
) -> dict[Matchup, PairVotes]:
    """Return the votes between the run at position `a` and each of the `others` that has any."""
    candidates = {run.id for run in runs_voted_against(store, runs[a], [runs[b] for b in others])}
    found = {}
    for b in others:
        if runs[b].id not in candidates:
            continue
        # Runs that share no case raise an error, and have no votes between them.
        with store.database.read(), suppress(EvalcoreError):
            votes = pair_votes(Pairing(store, runs[a], runs[b]))
            if raters_of(votes):
                found[a, b] = votes
                _ = votes.pairing.questions  # It is read sooner while the database is attached.
    return found


def votes_among(store: Store, runs: Sequence[Run]) -> dict[Matchup, PairVotes]:
    """Return the votes between each two runs that have any."""
    found: dict[Matchup, PairVotes] = {}
    for a in range(len(runs) - 1):
        found |= votes_against(store, runs, a, range(a + 1, len(runs)))
    return found


def raters_among(matchups: Iterable[PairVotes]) -> list[Rater]:
    """Return all people, each reviewer and each judge. Of the judges, the busiest comes first."""
    raters: dict[tuple[str, str], Rater] = {}
    judge_votes: Counter[str] = Counter()
    for votes in matchups:
        for rater in raters_of(votes):
            raters.setdefault(_identity(rater), rater)
        for judge, by_place in votes.judges.items():
            judge_votes[judge] += sum(vote.choice != "unreadable" for vote in by_place.values())
    kinds = ["people", "reviewer", "judge"]
    return sorted(
        raters.values(), key=lambda rater: (kinds.index(rater.kind), -judge_votes[rater.name])
    )


def values_by(rater: Rater, matchups: Mapping[Matchup, PairVotes]) -> dict[Matchup, PairedValues]:
    """Return a rater's values on each two runs on which some of their votes count."""
    found = {}
    for matchup, votes in matchups.items():
        for candidate in raters_of(votes):
            if _identity(candidate) == _identity(rater):
                values = values_of(votes, candidate)
                if values.used_cases:
                    found[matchup] = values
    return found


def main_raters(raters: Iterable[Rater]) -> list[Rater]:
    """Leave out the single reviewers, for whom all people together stand."""
    return [rater for rater in raters if rater == ALL_PEOPLE or rater.kind == "judge"]


def _identity(rater: Rater) -> tuple[str, str]:
    """A reviewer is the same person in any letter case or spacing."""
    return rater.kind, person_key(rater.name) if rater.kind == "reviewer" else rater.name
