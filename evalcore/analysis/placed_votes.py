"""The votes that bear on the answers of any number of runs, each with the cases that it is about."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from evalcore.analysis.file_votes import VotesBySubject, file_votes
from evalcore.records.runs import Run
from evalcore.records.votes import Side, Vote
from evalcore.store import Store


class Placement(NamedTuple):
    """A case on which a vote counts, with the runs that gave its answers A and B.

    The runs are given by their indexes in the list of runs. A mark has no run B.
    """

    case_id: str
    a: int
    b: int | None


class PlacedVote(NamedTuple):
    """A vote with every case and pair of runs on which it counts.

    Attributes:
        vote: The vote, under its rater's name as that was first written.
        placements: Where it counts. The first is where it was cast, if that is among the runs.
        in_dataset: Whether it is a cell of the runs' own file, and so is not stored as a vote.
    """

    vote: Vote
    placements: list[Placement]
    in_dataset: bool


class _Answer(NamedTuple):
    run: int
    case_key: str
    case_id: str
    side: Side


class _Answers:
    """The first answers of some runs, by the keys with which a vote names its texts."""

    def __init__(self, store: Store, runs: Sequence[Run]) -> None:
        self._store = store
        self._runs = runs
        self._by_keys: dict[tuple[str, str], list[_Answer]] | None = None

    def placements(self, vote: Vote) -> list[Placement]:
        """Return wherever the runs gave the answers that a vote is about."""
        answers_a = self._with_keys(vote.input_key, vote.a_key)
        if not vote.b_key:
            return [Placement(a.case_id, a.run, None) for a in answers_a if vote.marks(a.side)]
        return [
            Placement(a.case_id, a.run, b.run)
            for a in answers_a
            for b in self._with_keys(vote.input_key, vote.b_key)
            if a.case_key == b.case_key and self._runs[a.run].id != self._runs[b.run].id
            if vote.holds_for(a.side, b.side)
        ]

    def _with_keys(self, input_key: str, output_key: str) -> list[_Answer]:
        # Most runs have no votes, and should not pay for reading their answers' keys.
        if self._by_keys is None:
            self._by_keys = {}
            for index, run in enumerate(self._runs):
                for each in self._store.votes.first_answers(run):
                    answers = self._by_keys.setdefault((each.input_key, each.output_key), [])
                    side = (each.output_key, each.context_key)
                    answers.append(_Answer(index, each.case_key, each.case_id, side))
        return self._by_keys.get((input_key, output_key), [])


def placed_votes(store: Store, runs: Sequence[Run]) -> Iterator[PlacedVote]:
    """Yield the choices between these runs' answers and the marks on them, in the order of casting.

    Those in the runs' own file come first. A choice against an answer of another run is left out.
    """
    answers = _Answers(store, runs)
    spellings: dict[tuple[bool, str], str] = {}
    in_file: VotesBySubject = {}
    names = [run.spec.model.name for run in runs]
    for run in runs:
        in_file |= file_votes(store, run)
    for votes in in_file.values():
        for vote in votes:
            # A file's vote belongs to one case and its models, and not only to the texts.
            placements = [
                placement
                for placement in answers.placements(vote)
                if placement.case_id == vote.case_id
                and _models(placement, names) == (vote.model_a, vote.model_b)
            ]
            if placements:
                spellings.setdefault(vote.voter, vote.rater)
                yield PlacedVote(vote, placements, in_dataset=True)

    labels = [run.model for run in runs]
    without_text = {index for index, run in enumerate(runs) if not run.has_text}
    for _, vote in store.votes.numbered_on_inputs_of(runs):
        name = spellings.setdefault(vote.voter, vote.rater)
        placements = [
            placement
            for placement in answers.placements(vote)
            if without_text.isdisjoint((placement.a, placement.b))
        ]
        if placements:
            respelled = vote if name == vote.rater else replace(vote, rater=name)
            yield PlacedVote(respelled, _own_first(placements, vote, labels), in_dataset=False)


def _models(placement: Placement, names: Sequence[str]) -> tuple[str, str]:
    return names[placement.a], "" if placement.b is None else names[placement.b]


def _own_first(placements: list[Placement], vote: Vote, models: Sequence[str]) -> list[Placement]:
    """Put the case and the models that a vote names before others with the same texts."""

    def differences(placement: Placement) -> tuple[bool, bool]:
        has_other_models = _models(placement, models) != (vote.model_a, vote.model_b)
        return has_other_models, placement.case_id != vote.case_id

    return sorted(placements, key=differences)
