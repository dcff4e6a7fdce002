"""Finding the leads on scores that people's reviews contradict."""

from evalcore.analysis.file_votes import versions_with_votes
from evalcore.analysis.pair_votes import pair_votes
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.review_check import review_check
from evalcore.analysis.score_values import score_values
from evalcore.records.runs import Run
from evalcore.store import Store


def may_have_reviews(store: Store, run: Run) -> bool:
    """Return False if no person has voted on a run's cases, which spares pairing it with others."""
    if versions_with_votes(store, run):
        return True
    return any(not vote.by_judge for vote in store.votes.on_inputs_of(run))


def is_refuted(store: Store, a: Run, b: Run, metric: str) -> bool:
    """Return whether people's reviews contradict what a metric says of two runs."""
    with store.database.read():
        pairing = Pairing(store, a, b)
        check = review_check(pair_votes(pairing), score_values(pairing, metric))
    return check is not None and check.outcome == "contradicted"
