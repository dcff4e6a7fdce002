"""The votes that bear on the answers of two runs."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from evalcore.analysis.file_votes import Subject, VotesBySubject, deciding_votes, file_votes
from evalcore.analysis.pairing import Pairing
from evalcore.records.question_keys import question_of
from evalcore.records.votes import PREFERENCE, Vote, person_key
from evalcore.store.chunks import in_chunks
from evalcore.store.votes import Pair

VotesByRater = dict[str, dict[int, Vote]]
"""For each rater's name, their vote at each place in the order of review."""


@dataclass(frozen=True)
class Rater:
    """Whose votes to read: one pairwise judge's, one reviewer's, or all people's together."""

    kind: Literal["judge", "reviewer", "people"]
    name: str


ALL_PEOPLE = Rater("people", "people")


@dataclass
class PeoplesVotes:
    """People's choices between two runs' answers, and their marks on A's answers and on B's."""

    choices: VotesByRater = field(default_factory=dict)
    marks: tuple[VotesByRater, VotesByRater] = field(default_factory=lambda: ({}, {}))


class FoundVotes(NamedTuple):
    """The votes that may be on two runs' answers: the stored ones, and those in each run's file."""

    stored: list[Vote]
    of_a: VotesBySubject
    of_b: VotesBySubject


class PairVotes:
    """The votes on the answers of two runs, turned so that "a" always means run A.

    Get them from `pair_votes`, which reads them again only when a vote has changed.

    Attributes:
        people: Every choice that a person made, here or in the runs' file.
        marks: Every mark of pass or fail on A's answers, and on B's.
        judges: The choices of pairwise judges.
        file_judges: The names of the judges whose choices came in the file.
        in_file: The votes of the runs' file that stand for people's view of each answer or pair.
        sampled: The votes that may enter an estimate. Nobody knows why a file has votes on some
            rows and not on others, so its votes are among these only if they leave nothing out.
        seen_by_rubric: The questions that each rubric has seen, once that has been worked out.
    """

    def __init__(self, pairing: Pairing, found: FoundVotes) -> None:
        stored, of_a, of_b = found
        has_votes = bool(stored or of_a or of_b)
        self.pairing = pairing
        # Most comparisons have no votes, and should not pay for reading the order of review.
        self.pairs = pairing.pairs if has_votes else []
        self.differing_places = pairing.differing_places if has_votes else []
        self.index_by_place = pairing.index_by_place if has_votes else np.zeros(0, dtype=np.int64)
        runs = (pairing.a, pairing.b)
        if has_votes and any(run.spec.model.name in run.dataset.without_text for run in runs):
            # Nobody can review such answers here, but their file may hold votes on them.
            stored = []
            self.pairs = pairing.store.votes.pairs(*runs, without_text=True)
            self.differing_places = [pair.place for pair in self.pairs]
            self.index_by_place = pairing.indexes_of(self.pairs)
        self.people: VotesByRater = {}
        self.judges: VotesByRater = {}
        self.marks: tuple[VotesByRater, VotesByRater] = ({}, {})
        self.in_file = PeoplesVotes()
        self.sampled = PeoplesVotes()
        self.seen_by_rubric: dict[tuple[str, ...], set[str]] = {}
        if of_a or of_b:
            for pair in self.pairs:
                self._add_file_votes(pair, of_a, of_b)
            self._sample_whole_columns()
        self.file_judges = list(self.judges)
        for vote in self._with_one_spelling(stored):
            for pair in pairing.pairs_by_input.get(vote.input_key, ()):
                if vote.b_key:
                    self._add_choice(vote, pair)
                else:
                    self._add_mark(vote, pair)

    @cached_property
    def main_judge(self) -> str | None:
        """The judge with the most readable votes.

        Of several with as many it is the first to vote, or the last that was taught from that one.
        """
        main = max(self.judges, key=self.verdicts_of, default=None)
        if main is None or len(self.judges) == 1:
            return main
        records = self.pairing.store.judges
        for name in self.judges:
            new, old = records.get(name), records.get(main)
            is_successor = new and old and new.is_taught_from(old)
            if is_successor and self.verdicts_of(name) == self.verdicts_of(main):
                main = name
        return main

    @cached_property
    def places_to_judge(self) -> list[int]:
        """The `differing_places`, and those at which only the answers' contexts differ."""
        with_other_context = (pair.place for pair in self.pairs if not pair.is_identical)
        return sorted({*self.differing_places, *with_other_context})

    @cached_property
    def reviewed_questions(self) -> dict[int, str]:
        """The key of the question of each case that a person has voted on, by the case's index."""
        places = voted_places(self.people).union(*map(voted_places, self.marks))
        index_at = {self.pairs[place].a: int(self.index_by_place[place]) for place in places}
        datasets, dataset = self.pairing.store.datasets, self.pairing.a.dataset
        long_cases = datasets.long_cases(dataset, [])
        questions = {}
        for positions in in_chunks(sorted(index_at), lambda position: long_cases.get(position, 0)):
            for case in datasets.at(dataset, positions, outputs=False):
                questions[index_at[case.position]] = question_of(case)
        return questions

    def verdicts_of(self, judge: str) -> int:
        """Count a judge's readable votes, without the ties that identical answers get unasked."""
        by_place = self.judges.get(judge, {})
        votes = [by_place[place] for place in self.places_to_judge if place in by_place]
        return sum(vote.choice in PREFERENCE for vote in votes)

    def at(self, place: int) -> list[Vote]:
        """Return every choice between the two answers at one place, people's before judges'."""
        by_rater = [*self.people.values(), *self.judges.values()]
        return [votes[place] for votes in by_rater if place in votes]

    def _with_one_spelling(self, votes: list[Vote]) -> list[Vote]:
        """Put each person's votes under their name as it was first written."""
        in_file = [*self.people, *self.marks[0], *self.marks[1]]
        spellings = {(False, person_key(name)): name for name in in_file}
        respelled = []
        for vote in votes:
            name = spellings.setdefault(vote.voter, vote.rater)
            respelled.append(vote if name == vote.rater else replace(vote, rater=name))
        return respelled

    def cast_by(self, rater: Rater) -> list[dict[int, Vote]]:
        """Return the sampled votes by place of each judge or person that a rater stands for."""
        if rater.kind == "people":
            return list(self.sampled.choices.values())
        by_name = self.judges if rater.kind == "judge" else self.sampled.choices
        return [by_name.get(rater.name, {})]

    def _add_file_votes(self, pair: Pair, of_a: VotesBySubject, of_b: VotesBySubject) -> None:
        model_a = self.pairing.a.spec.model.name
        answers = [(model_a, pair.a_key), (self.pairing.b.spec.model.name, pair.b_key)]
        for side, by_subject in enumerate((of_a, of_b)):
            subject = Subject(pair.case_id, pair.input_key, frozenset([answers[side]]))
            marks = by_subject.get(subject, [])
            _place(self.marks[side], marks, pair)
            _place(self.in_file.marks[side], deciding_votes(marks), pair)
        if answers[0] == answers[1]:
            return
        subject = Subject(pair.case_id, pair.input_key, frozenset(answers))
        choices = [
            vote if vote.model_a == model_a else vote.turned()
            for vote in of_a.get(subject, of_b.get(subject, []))
        ]
        _place(self.judges, [vote for vote in choices if vote.by_judge], pair)
        _place(self.people, [vote for vote in choices if not vote.by_judge], pair)
        _place(self.in_file.choices, deciding_votes(choices), pair)

    def _sample_whole_columns(self) -> None:
        if voted_places(self.in_file.choices).issuperset(self.differing_places):
            self.sampled.choices.update(_copied(self.in_file.choices))
        for in_file, sampled in zip(self.in_file.marks, self.sampled.marks, strict=True):
            if len(voted_places(in_file)) == len(self.pairs):
                sampled.update(_copied(in_file))

    def _add_mark(self, vote: Vote, pair: Pair) -> None:
        for side, answer in enumerate(pair.sides):
            if vote.marks(answer):
                _place(self.marks[side], [vote], pair)
                _place(self.sampled.marks[side], [vote], pair)

    def _add_choice(self, vote: Vote, pair: Pair) -> None:
        side_a, side_b = pair.sides
        if vote.holds_for(side_b, side_a):
            vote = vote.turned()
        elif not vote.holds_for(side_a, side_b):
            return
        if vote.by_judge:
            if vote.sides != pair.sides:
                vote = replace(vote, a_context=pair.a_context, b_context=pair.b_context)
            _place(self.judges, [vote], pair)
        else:
            _place(self.people, [vote], pair)
            _place(self.sampled.choices, [vote], pair)


def pair_votes(pairing: Pairing) -> PairVotes:
    """Return the votes on a pairing as they stand."""
    store, a, b = pairing.store, pairing.a, pairing.b
    revision = store.votes.revision()
    cached = pairing.cached_votes
    if cached is None or cached[0] != revision:
        stored = store.votes.on_answers_of(a, b)
        found = FoundVotes(stored, file_votes(store, a), file_votes(store, b))
        cached = pairing.cached_votes = (revision, PairVotes(pairing, found))
    return cached[1]


def _place(by_rater: VotesByRater, votes: Iterable[Vote], pair: Pair) -> None:
    for vote in votes:
        by_rater.setdefault(vote.rater, {})[pair.place] = vote


def _copied(by_rater: VotesByRater) -> VotesByRater:
    return {rater: dict(votes) for rater, votes in by_rater.items()}


def voted_places(by_rater: VotesByRater) -> set[int]:
    """Return the places at which any of the raters has a vote."""
    return {place for votes_by_place in by_rater.values() for place in votes_by_place}
