"""The votes between each two of several runs, and what one rater made of each two."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import numpy as np

from evalcore.analysis.file_votes import VotesBySubject, file_votes
from evalcore.analysis.leader import Matchup
from evalcore.analysis.pair_votes import ALL_PEOPLE, FoundVotes, PairVotes, Rater
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing, Reads
from evalcore.analysis.preference import raters_of, values_of
from evalcore.analysis.voted_runs import runs_voted_against
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.records.sampling import sample_of
from evalcore.records.votes import Vote, person_key
from evalcore.store import Store
from evalcore.store.votes import Pair

_VotesByTexts = dict[tuple[str, str, str], list[tuple[int, Vote]]]
"""Votes by the keys of their input and their two answers, each after its turn in the order of casting."""


class _MatchupReader:
    """Reads the votes between many runs with a few queries for each run, and none for each two."""

    def __init__(self, store: Store, runs: Sequence[Run]) -> None:
        self._store = store
        self._runs = runs
        self._reads = Reads(store)
        self._revision = store.votes.revision()
        self._in_files: dict[str, VotesBySubject] = {}
        self._stored: dict[int, _VotesByTexts] = {}

    def against(self, a: int, others: range) -> dict[Matchup, PairVotes]:
        """Return the votes between the run at position `a` and each of the `others` that has any."""
        run = self._runs[a]
        opponents = {b: self._runs[b] for b in others if self._runs[b].id != run.id}
        if not run.dataset.columns.has_pairs:  # In a file of pairs, few share an unvoted case.
            voted = runs_voted_against(self._store, run, list(opponents.values()))
            ids = {other.id for other in voted}
            opponents = {b: other for b, other in opponents.items() if other.id in ids}
        if not opponents:
            return {}
        found = {}
        with self._store.database.read():
            pairs_of_each = self._store.votes.pairs_with_each(run, list(opponents.values()))
            for (b, other), pairs in zip(opponents.items(), pairs_of_each, strict=True):
                # Runs that share no case raise an error, and have no votes between them.
                with suppress(EvalcoreError):
                    votes = self._votes_on(self._pairing(run, other, pairs))
                    if raters_of(votes):
                        found[a, b] = votes
                        _ = votes.pairing.questions  # It is read sooner while the file is attached.
        return found

    def _pairing(self, a: Run, b: Run, pairs: list[Pair]) -> Pairing:
        """In a file of pairs, it keeps only the few cases in which these two models met."""
        only = None
        is_one_file_of_pairs = a.dataset.id == b.dataset.id and a.dataset.columns.has_pairs
        if is_one_file_of_pairs and a.has_text and b.has_text and not sample_of(a, b):
            only = np.array(sorted(pair.a for pair in pairs), dtype=np.int64)
        pairing = Pairing(self._store, a, b, self._reads, only)
        pairing.pairs = pairs
        return pairing

    def _votes_on(self, pairing: Pairing) -> PairVotes:
        by_texts = self._stored_on(pairing.a)
        numbered: dict[int, Vote] = {}
        for pair in pairing.pairs if by_texts else ():
            a_key, b_key = pair.a_key, pair.b_key
            for texts in ((a_key, b_key), (b_key, a_key), (a_key, ""), (b_key, "")):
                numbered.update(by_texts.get((pair.input_key, *texts), ()))
        stored = [numbered[number] for number in sorted(numbered)]
        found = FoundVotes(stored, self._in_file(pairing.a), self._in_file(pairing.b))
        votes = PairVotes(pairing, found)
        pairing.cached_votes = (self._revision, votes)
        return votes

    def _in_file(self, run: Run) -> VotesBySubject:
        if run.id not in self._in_files:
            self._in_files[run.id] = file_votes(self._store, run)
        return self._in_files[run.id]

    def _stored_on(self, run: Run) -> _VotesByTexts:
        if run.dataset.id not in self._stored:
            by_texts = self._stored[run.dataset.id] = {}
            for number, vote in enumerate(self._store.votes.on_inputs_of(run)):
                texts = (vote.input_key, vote.a_key, vote.b_key)
                by_texts.setdefault(texts, []).append((number, vote))
        return self._stored[run.dataset.id]


def votes_against(
    store: Store, runs: Sequence[Run], a: int, others: range
) -> dict[Matchup, PairVotes]:
    """Return the votes between the run at position `a` and each of the `others` that has any."""
    return _MatchupReader(store, runs).against(a, others)


def votes_among(store: Store, runs: Sequence[Run]) -> dict[Matchup, PairVotes]:
    """Return the votes between each two runs that have any."""
    reader = _MatchupReader(store, runs)
    found: dict[Matchup, PairVotes] = {}
    for a in range(len(runs) - 1):
        found |= reader.against(a, range(a + 1, len(runs)))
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
