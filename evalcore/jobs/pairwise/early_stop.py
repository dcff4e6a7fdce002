"""Stopping a judge once the winner is certain, at the very pair where the verdict will stop."""

import asyncio

from evalcore.analysis.vote_stopping import VoteBettor
from evalcore.jobs.pairwise.pairs import JudgesQueue, Texts, texts_of
from evalcore.records.votes import PREFERENCE, Vote
from evalcore.store.votes import Pair

_FEWEST_PAIRS_AHEAD = 4
_SHARE_AHEAD = 0.1
"""The judge works on this share of the pairs so far at once, so a stop wastes no more than that."""


class EarlyStop:
    """Bets on a judge's votes in the order of the queue, whatever the order in which they arrive.

    `analysis/rater_values.py` does the same with the stored votes: a failure is passed over, and
    each copy of a pair is a case of its own question.

    Attributes:
        certain_after: After how many places the winner is certain, or None while it is not.
    """

    def __init__(self, queue: JudgesQueue) -> None:
        self._queue = queue
        self._votes = {texts_of(vote): vote for vote in queue.votes.values()}
        self._awaited: set[Texts] = set()
        self._turns = {pair.place: turn for turn, pair in enumerate(queue.pending)}
        self._changed = asyncio.Event()
        self._is_abandoned = False
        # The stored votes may be certain already, unless retrying their failures changes that.
        self._bet_from_the_start()
        self._earlier_stop = self.certain_after
        self._awaited = {texts_of(pair) for pair in queue.pending}
        self._bet_from_the_start()

    @property
    def likely_needed(self) -> list[Pair]:
        """The pending pairs, without those beyond the place where the stored votes are certain."""
        if self._earlier_stop is None:
            return self._queue.pending
        return [pair for pair in self._queue.pending if pair.place < self._earlier_stop]

    async def is_needed(self, pair: Pair) -> bool:
        """Wait until the bets have come close to a pending pair, and return whether to judge it."""
        while self.certain_after is None and not self._is_abandoned:
            if self._is_close(pair):
                return True
            self._changed.clear()
            await self._changed.wait()
        return False

    def add(self, vote: Vote) -> None:
        """Take a new vote. As in the store, a failure does not replace a readable vote."""
        texts = texts_of(vote)
        if vote.choice in PREFERENCE or texts not in self._votes:
            self._votes[texts] = vote
        self._awaited.discard(texts)
        self._bet()
        self._changed.set()

    def abandon(self) -> None:
        """Release the pairs that are waiting, because a vote before them will not come."""
        self._is_abandoned = True
        self._changed.set()

    def _is_close(self, pair: Pair) -> bool:
        if self._earlier_stop and self._next_place < self._earlier_stop <= pair.place:
            return False
        pairs_ahead = self._turns[pair.place] - self._turns[self._next_place]
        return pairs_ahead < max(_FEWEST_PAIRS_AHEAD, _SHARE_AHEAD * self._next_place)

    def _bet_from_the_start(self) -> None:
        self.certain_after: int | None = None
        self._bettor = VoteBettor(self._queue.pairing.tuning)
        self._next_place = 0
        self._bet()

    def _bet(self) -> None:
        """Bet on each further place, up to the first whose vote has not arrived."""
        drawn, pairing = self._queue.drawn, self._queue.pairing
        while self.certain_after is None and self._next_place < len(drawn):
            pair = drawn[self._next_place]
            vote = self._votes.get(texts_of(pair))
            if vote is None or texts_of(pair) in self._awaited:
                return
            self._next_place += 1
            if vote.choice not in PREFERENCE:
                continue
            if vote.sides != pair.sides:
                vote = vote.turned()
            index = int(pairing.index_by_place[pair.place])
            question = None
            if pairing.questions is not None:
                question = int(pairing.questions[index])
            if self._bettor.certain_after(index, PREFERENCE[vote.choice], question):
                self.certain_after = self._next_place
