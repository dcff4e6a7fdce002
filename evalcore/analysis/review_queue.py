"""The random queues of a blind review, which decide what a reviewer sees next.

Everyone gets the same order, so that their reviews overlap and can be compared. With `shared`,
what anyone has reviewed is skipped. A queue is given the `wanted` vote when its texts should come
first, because they are on screen or were just taken back. That holds until the reviewer has voted
on them.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from evalcore.analysis.cases import read_pairs
from evalcore.analysis.leader import Matchup, priorities
from evalcore.analysis.pair_votes import pair_votes
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.review_progress import PairProgress
from evalcore.analysis.review_tasks import ReviewQueue, ReviewTask
from evalcore.records.text import digest
from evalcore.records.votes import Vote, person_key
from evalcore.store.votes import Pair


def choosing_queue(
    pairings: Mapping[Matchup, Pairing],
    progress: Mapping[Matchup, PairProgress],
    rater: str,
    *,
    shared: bool,
    wanted: Vote | None = None,
) -> ReviewQueue:
    """Return a reviewer's queue of pairs to choose between. Identical answers need no choice.

    Each two runs follow their own random order. The turn goes to the two whose votes can best find
    the leader, and among those to the two with the fewest votes.
    """
    reviewed = {
        matchup: _reviewed_places(each.reviewed, rater, shared)
        for matchup, each in progress.items()
    }
    done = sum(_count_differing(pairings[matchup], places) for matchup, places in reviewed.items())
    total = sum(len(pairing.differing_places) for pairing in pairings.values())
    models = 1 + max(b for _, b in pairings)
    ranks = priorities({matchup: each.gap for matchup, each in progress.items()}, models)

    def turn(matchup: Matchup) -> tuple[int, int, str]:
        # The hash keeps the reviewer from telling the models by the order in which they come up.
        votes = len(reviewed[matchup])
        return ranks[matchup], votes, digest(str(votes), _run_uids(pairings[matchup]))

    matchups = sorted(pairings, key=turn)
    if wanted:
        for matchup in matchups:
            pairing = pairings[matchup]
            own = _reviewed_places(progress[matchup].reviewed, rater, shared=False)
            for pair in pairing.pairs_under(wanted):
                if pair.place not in own and wanted.cast_on in ("", _run_uids(pairing)):
                    return ReviewQueue(done, total, _choice(pairing, pair, rater))
    for matchup in matchups:
        pairing = pairings[matchup]
        for place in pairing.differing_places:
            if place not in reviewed[matchup]:
                return ReviewQueue(done, total, _choice(pairing, pairing.pairs[place], rater))
    return ReviewQueue(done, total, None)


def marking_queue(
    pairing: Pairing, rater: str, *, shared: bool, wanted: Vote | None = None
) -> ReviewQueue:
    """Return a reviewer's queue of answers to mark. Two identical answers need only one mark."""
    marks = pair_votes(pairing).sampled.marks
    marked_a, marked_b = (_reviewed_places(side, rater, shared) for side in marks)
    with_two_answers = {pair.place for pair in pairing.pairs if not pair.is_identical}
    done = len(marked_a) + len(marked_b & with_two_answers)
    total = len(pairing.pairs) + len(with_two_answers)
    if wanted:
        for pair in pairing.pairs_under(wanted):
            of_b = not wanted.marks(pair.sides[0])
            if pair.place not in _reviewed_places(marks[of_b], rater, shared=False):
                return ReviewQueue(done, total, _mark(pairing, pair, rater, of_b=of_b))
    for pair in pairing.pairs:
        needs_a, needs_b = pair.place not in marked_a, pair.place not in marked_b
        if needs_a or needs_b:
            of_b = _shows_b_first(rater, pair) if needs_a and needs_b else needs_b
            return ReviewQueue(done, total, _mark(pairing, pair, rater, of_b=of_b))
    return ReviewQueue(done, total, None)


def was_cast_on(vote: Vote, pairing: Pairing) -> bool:
    """Return whether a vote was cast on these very runs, and not carried over from others."""
    if not pairing.pairs_under(vote):
        return False
    if vote.cast_on:
        return {pairing.a.uid, pairing.b.uid}.issuperset(vote.cast_on.split())
    # A vote that does not name its runs still names their models.
    return {pairing.a.model, pairing.b.model, ""}.issuperset((vote.model_a, vote.model_b))


def _reviewed_places(by_rater: Mapping[str, Iterable[int]], rater: str, shared: bool) -> set[int]:
    places: set[int] = set()
    for name, own_places in by_rater.items():
        if shared or person_key(name) == person_key(rater):
            places.update(own_places)
    return places


def _count_differing(pairing: Pairing, places: set[int]) -> int:
    return sum(pairing.pairs[place].a_key != pairing.pairs[place].b_key for place in places)


def _shows_b_first(rater: str, pair: Pair) -> bool:
    """Toss a coin that depends on the reviewer and the texts, but not on which run is called A."""
    lower_key, higher_key = sorted((pair.a_key, pair.b_key))
    coin = digest(person_key(rater), pair.input_key, lower_key, higher_key)
    higher_goes_first = int(coin, 16) % 2 == 1
    return higher_goes_first == (pair.sides[0] < pair.sides[1])


def _run_uids(pairing: Pairing) -> str:
    return " ".join(sorted({pairing.a.uid, pairing.b.uid}))


def _blank(pairing: Pairing, pair: Pair, rater: str) -> Vote:
    return Vote(
        rater=rater,
        choice="tie",
        input_key=pair.input_key,
        a_key=pair.a_key,
        b_key=pair.b_key,
        model_a=pairing.a.model,
        model_b=pairing.b.model,
        case_id=pair.case_id,
        cast_on=_run_uids(pairing),
    )


def _choice(pairing: Pairing, pair: Pair, rater: str) -> ReviewTask:
    (case_pair,) = read_pairs(pairing, [int(pairing.index_by_place[pair.place])])
    answers = [case_pair.a[0].answer, case_pair.b[0].answer]
    blank = replace(_blank(pairing, pair, rater), shown_first="a")
    if _shows_b_first(rater, pair):
        answers.reverse()
        blank = replace(blank, shown_first="b")
    return ReviewTask.of(pairing.a, case_pair, answers, blank)


def _mark(pairing: Pairing, pair: Pair, rater: str, *, of_b: bool) -> ReviewTask:
    """A mark keeps its one answer on side A, whichever run gave it."""
    (case_pair,) = read_pairs(pairing, [int(pairing.index_by_place[pair.place])])
    blank = _blank(pairing, pair, rater)
    results = case_pair.a
    if of_b:
        blank, results = blank.turned(), case_pair.b
    context = pair.b_context if of_b else pair.a_context
    blank = replace(blank, b_key="", model_b="", a_context=context)
    return ReviewTask.of(pairing.a, case_pair, [results[0].answer], blank)
