"""The grades and choices that came in a run's own file, as votes on its answers."""

from functools import lru_cache
from typing import NamedTuple

from evalcore.datasets.choices import is_summary_column
from evalcore.datasets.dataset_votes import grades_are_scores, has_votes, votes_in
from evalcore.records.datasets import Dataset
from evalcore.records.runs import Run
from evalcore.records.votes import Vote
from evalcore.store import Store


class Subject(NamedTuple):
    """What a vote of a file is about. Unlike other votes, it belongs to one case and its models.

    The texts alone would not do: two cases can differ only in their context or instruction, and a
    file of scores has no texts at all.
    """

    case_id: str
    input_key: str
    answers: frozenset[tuple[str, str]]
    """The model and the key of the answer that is marked, or of the two that are compared."""


VotesBySubject = dict[Subject, list[Vote]]


def file_votes(store: Store, run: Run) -> VotesBySubject:
    """Return the votes in a run's dataset, and in its later versions.

    Where several versions hold the same answers, the newest has the say. So grades that were added
    or corrected later reach a run that was already paid for, and none counts twice. The result may be
    shared, and must not be changed.
    """
    votes: VotesBySubject = {}
    for dataset in versions_with_votes(store, run):
        own = _votes_by_subject(store, dataset.model_dump_json())
        if grades_are_scores(dataset) and not _can_check(dataset, run):
            own = {subject: cast for subject, cast in own.items() if len(subject.answers) == 2}
        votes = votes | own if votes else own
    return votes


def versions_with_votes(store: Store, run: Run) -> list[Dataset]:
    """Return the versions whose votes may bear on a run's answers, oldest first."""
    if run.spec.model.source != "recorded":
        return []
    versions = [dataset for dataset in store.datasets.all() if dataset.name == run.dataset.name]
    return [
        dataset
        for dataset in reversed(versions)
        if dataset.version >= run.dataset.version
        and (has_votes(dataset) or _can_check(dataset, run))
    ]


def _can_check(dataset: Dataset, run: Run) -> bool:
    """Return whether a file's scores are people's grades, while something else grades a run."""
    if not grades_are_scores(dataset):
        return False
    return run.spec.scoring.main_file_score is None or not grades_are_scores(run.dataset)


def votes_of_dataset(store: Store, dataset: Dataset) -> list[Vote]:
    """Return the votes in one version of a dataset."""
    by_subject = _votes_by_subject(store, dataset.model_dump_json())
    return [vote for votes in by_subject.values() for vote in votes]


@lru_cache(maxsize=8)
def _votes_by_subject(store: Store, dataset_json: str) -> VotesBySubject:
    """Read a dataset's votes. It is given as JSON, which can be the key of the cache."""
    dataset = Dataset.model_validate_json(dataset_json)
    by_subject = {}
    for subject, votes in votes_in(dataset, store.datasets.cases(dataset)):
        answers = {(subject.model_a, subject.a_key)}
        if subject.model_b:
            answers.add((subject.model_b, subject.b_key))
        by_subject[Subject(subject.case_id, subject.input_key, frozenset(answers))] = votes
    return by_subject


def deciding_votes(votes: list[Vote]) -> list[Vote]:
    """Return people's votes on one subject. A column such as "majority" stands for the others."""
    by_people = [vote for vote in votes if not vote.by_judge and vote.choice != "unreadable"]
    return [vote for vote in by_people if is_summary_column(vote.rater)][:1] or by_people
