"""The pairs of answers that a judge has still to see, and their texts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evalcore.analysis.pair_votes import pair_votes
from evalcore.analysis.pairing import Pairing
from evalcore.jobs.planning.prompts import shared_prompts
from evalcore.records.datasets import Case
from evalcore.records.models import Model
from evalcore.records.pairwise import PairwiseSpec
from evalcore.records.questions import with_own_context
from evalcore.records.results import Answer
from evalcore.records.votes import PREFERENCE, Side, Vote
from evalcore.records.whole_question import Question
from evalcore.store.chunks import in_chunks
from evalcore.store.votes import Pair

Texts = tuple[str, Side, Side]
"""The keys of an input and of two answers to it, whichever of them is A."""


@dataclass(frozen=True, slots=True)
class PairToJudge:
    """A case with the first answer of each run, and the question that the judge is shown."""

    pair: Pair
    case: Case
    question: Question
    answer_a: Answer
    answer_b: Answer


def texts_of(pair: Pair | Vote) -> Texts:
    """Return the texts that a vote belongs to. The pairs that share them need only one vote."""
    return pair.input_key, min(pair.sides), max(pair.sides)


class JudgesQueue:
    """How far one judge has come with the pairs that it is asked about.

    Attributes:
        drawn: The pairs that it is asked about, in the random order of review.
        votes: Its stored votes by place, as the verdict reads them. They may go beyond `drawn`.
        distinct: The `drawn` pairs, without the later copies of the same texts.
        pending: Those of them that need a vote, because they have none or the judge failed on them.
        may_stop: Whether the judge is to stop once the winner is certain.
    """

    def __init__(self, pairing: Pairing, judge: Model, spec: PairwiseSpec) -> None:
        self.pairing = pairing
        self.drawn = pairing.pairs[: spec.sample]
        self.votes = pair_votes(pairing).judges.get(judge.label, {})
        first_copies: dict[Texts, Pair] = {}
        for pair in self.drawn:
            first_copies.setdefault(texts_of(pair), pair)
        self.distinct = list(first_copies.values())

        self.may_stop = spec.stop_early
        if spec.last_earlier_vote is None:
            judged = {texts_of(vote) for vote in self.votes.values() if vote.choice in PREFERENCE}
            if self._has_seen_all_without_stopping():
                self.may_stop = False  # A stop would save nothing, and set good votes aside.
        else:
            fresh = pairing.store.votes.judged_after(judge.label, spec.last_earlier_vote)
            judged = {texts_of(vote) for vote in fresh}
        self.pending = [pair for texts, pair in first_copies.items() if texts not in judged]

    @property
    def free_pairs(self) -> int:
        """How many pairs need no call, because they repeat another or their answers are the same."""
        identical = sum(pair.is_identical for pair in self.pending)
        return len(self.drawn) - len(self.distinct) + identical

    def read(self, pairs: Sequence[Pair]) -> Iterator[list[PairToJudge]]:
        """Read the texts of some pairs, in chunks that fit in memory."""
        store, a, b = self.pairing.store, self.pairing.a, self.pairing.b
        prompts = shared_prompts([a.spec.model, b.spec.model], a.dataset)
        chars_a = store.datasets.long_cases(a.dataset, [a])
        chars_b = store.datasets.long_cases(b.dataset, [b])
        for chunk in in_chunks(pairs, lambda pair: chars_a.get(pair.a, 0) + chars_b.get(pair.b, 0)):
            positions_a, positions_b = [pair.a for pair in chunk], [pair.b for pair in chunk]
            cases = cases_b = store.datasets.at(a.dataset, positions_a)
            if b.dataset.id != a.dataset.id:
                cases_b = store.datasets.at(b.dataset, positions_b, outputs=False)
            results_a = store.results.at(a, positions_a)
            results_b = store.results.at(b, positions_b)
            yield [
                PairToJudge(
                    pair=pair,
                    case=case,
                    question=prompts.task(case),
                    answer_a=results_a[pair.a][0].answer,
                    answer_b=with_own_context(results_b[pair.b][0].answer, case, case_b),
                )
                for pair, case, case_b in zip(chunk, cases, cases_b, strict=True)
            ]

    def _has_seen_all_without_stopping(self) -> bool:
        votes = [self.votes.get(pair.place) for pair in self.drawn]
        return all(vote and not vote.could_stop_early for vote in votes)
