"""What the choices in a file show over all of its models: their ratings, and its judges' worth."""

from collections.abc import Sequence
from dataclasses import replace

from evalcore.analysis.file_votes import (
    VotesBySubject,
    deciding_votes,
    file_votes,
    votes_of_dataset,
)
from evalcore.analysis.metrics import PREFERENCE_METRIC, default_metric
from evalcore.analysis.pair_votes import ALL_PEOPLE
from evalcore.analysis.raters import (
    PAIR_LABELS,
    Agreement,
    ModelRating,
    agreement,
    label_numbers,
    ratings_by_rater,
)
from evalcore.analysis.trust import most_reviewed
from evalcore.records.datasets import Dataset
from evalcore.records.runs import Run
from evalcore.records.votes import Vote
from evalcore.store import Store


def file_ratings(store: Store, runs: Sequence[Run]) -> tuple[ModelRating, ...]:
    """Rate the runs' models, best first, by people's choices in their file or else a judge's.

    There are no ratings if the runs have scores, or if some of the models never meet.
    """
    if default_metric(runs) != PREFERENCE_METRIC:
        return ()
    labels = {run.spec.model.name: run.model for run in runs}
    by_subject: VotesBySubject = {}
    for run in runs:
        by_subject |= file_votes(store, run)
    by_rater: dict[str, list[Vote]] = {ALL_PEOPLE.name: []}
    for votes in by_subject.values():
        between_runs = [
            replace(vote, model_a=labels[vote.model_a], model_b=labels[vote.model_b])
            for vote in votes
            if vote.model_a in labels and vote.model_b in labels
        ]
        by_rater[ALL_PEOPLE.name] += deciding_votes(between_runs)
        for vote in between_runs:
            if vote.by_judge:
                by_rater.setdefault(vote.rater, []).append(vote)
    for rater, votes in by_rater.items():
        if votes:
            ratings, _ = ratings_by_rater({rater: votes})
            return ratings
    return ()


def choices_of_dataset(store: Store, dataset: Dataset) -> list[Vote]:
    """Return all the choices between two answers in one version of a dataset."""
    return [vote for vote in votes_of_dataset(store, dataset) if vote.model_b]


def judge_agreements(store: Store, dataset: Dataset) -> list[Agreement]:
    """Return the agreement of each judge in a dataset with its people, over all of its pairs."""
    people: dict[str, dict[int, Vote]] = {}
    judges: dict[str, dict[int, Vote]] = {}
    for vote in choices_of_dataset(store, dataset):
        by_rater = judges if vote.by_judge else people
        by_rater.setdefault(vote.rater, {})[vote.row] = vote
    best = []
    for judge, verdicts in judges.items():
        with_each = [
            agreement(
                (person, judge), label_numbers(votes), label_numbers(verdicts), labels=PAIR_LABELS
            )
            for person, votes in people.items()
        ]
        if measured := [found for found in with_each if found]:
            best.append(most_reviewed(measured))
    return best
