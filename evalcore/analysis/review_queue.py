"""The blind queue: what a reviewer sees next."""

from dataclasses import dataclass, replace

from evalcore.analysis.cases import CasePair
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.preferences import PairVotes
from evalcore.records.text import digest
from evalcore.records.votes import PREFERENCE, Choice, Vote, mirrored
from evalcore.store.votes import Pair


@dataclass(frozen=True)
class Task:
    """One thing to review. `answers` are in the order shown, and say nothing of their models."""

    pair: CasePair
    answers: tuple[str, ...]
    swapped: bool
    """Whether the answer shown first is B's."""
    blank: Vote
    """The vote to be, in A-then-B order."""
    judge_choice: Choice | None

    def vote(self, shown: Choice, note: str = "") -> Vote:
        """The vote for a choice made on screen, where "a" is the answer shown first."""
        return replace(self.blank, choice=mirrored(shown) if self.swapped else shown, note=note)

    def second_opinion(self, vote: Vote) -> str:
        """After a vote, whether the automatic grading agrees. It names no model."""
        a, b = self.pair.a[0], self.pair.b[0]
        if not vote.b_key:
            status = (b if self.swapped else a).status
            agrees = (
                None if status == "unscored" else (status == "passed") == (vote.choice == "pass")
            )
        elif self.judge_choice in PREFERENCE:
            agrees = PREFERENCE[self.judge_choice] == PREFERENCE[vote.choice]
        elif a.score is None or b.score is None:
            agrees = None
        else:
            agrees = (b.score > a.score) - (b.score < a.score) == PREFERENCE[vote.choice]
        return (
            ""
            if agrees is None
            else f"The automatic grading {'agreed' if agrees else 'disagreed'}."
        )


@dataclass(frozen=True)
class Queue:
    """A reviewer's progress, and next task."""

    done: int
    total: int
    task: Task | None


def queue(pairing: Pairing, rater: str, *, singly: bool, shared: bool) -> Queue:
    """Pairs to choose between or, `singly`, answers to mark.

    Everyone gets the same order, so their reviews overlap and can be compared. With `shared`,
    what anyone has reviewed is passed over. Two identical answers need no choice, and one mark.
    """
    votes, pairs = PairVotes(pairing), pairing.pairs
    kinds = votes.marks if singly else (votes.people,)
    seen = [
        {place for who, own in kind.items() if shared or who == rater for place in own}
        for kind in kinds
    ]
    if singly:
        done = len(seen[0]) + sum(pairs[place].a_key != pairs[place].b_key for place in seen[1])
    else:
        done = sum(pairs[place].a_key != pairs[place].b_key for place in seen[0])
    total = len(pairing.differing) + len(pairs) * singly
    for pair in pairs:
        swapped = int(digest(rater, pair.input_key, *sorted((pair.a_key, pair.b_key))), 16) % 2 == (
            pair.a_key < pair.b_key
        )
        if singly:
            side = next((s for s in (swapped, not swapped) if pair.place not in seen[s]), None)
        else:
            side = swapped if pair.a_key != pair.b_key and pair.place not in seen[0] else None
        if side is not None:
            judged = (
                votes.judges[votes.latest_judge].get(pair.place) if votes.latest_judge else None
            )
            return Queue(done, total, _task(pairing, pair, rater, singly, side, judged))
    return Queue(done, total, None)


def _task(
    pairing: Pairing,
    pair: Pair,
    rater: str,
    singly: bool,
    swapped: bool,
    judged: Vote | None,
) -> Task:
    store, runs = pairing.store, (pairing.a, pairing.b)
    (case,) = store.datasets.at(runs[0].dataset, [pair.a], outputs=False)
    results = [
        store.results.at(run, [at])[at] for run, at in zip(runs, (pair.a, pair.b), strict=True)
    ]
    answers = [side[0].answer.output or "" for side in (results[::-1] if swapped else results)]
    keys, models = [pair.a_key, pair.b_key], [run.model for run in runs]
    if singly:
        keys, models = [keys[swapped], ""], [models[swapped], ""]
    blank = Vote(rater, "tie", pair.input_key, keys[0], keys[1], models[0], models[1], case.id)
    shown = tuple(answers[:1] if singly else answers)
    return Task(CasePair(case, *results), shown, swapped, blank, judged.choice if judged else None)
