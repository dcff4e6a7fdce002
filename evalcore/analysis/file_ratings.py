"""What the choices in a file show over all of its models, such as its judges' worth."""

from evalcore.analysis.file_votes import (
    votes_of_dataset,
)
from evalcore.analysis.raters import (
    PAIR_LABELS,
    Agreement,
    agreement,
    label_numbers,
    most_reviewed,
)
from evalcore.records.datasets import Dataset
from evalcore.records.votes import Vote
from evalcore.store import Store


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
