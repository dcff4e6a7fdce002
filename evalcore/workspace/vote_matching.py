"""Finding the answers in a workspace that a file's votes are on, and the votes that it has already."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from evalcore.analysis.file_votes import votes_of_dataset
from evalcore.datasets import Table
from evalcore.datasets.dataset_votes import has_votes
from evalcore.datasets.votes import subject_of
from evalcore.records.datasets import Case
from evalcore.records.text import digest, fold
from evalcore.records.votes import Vote, mirrored
from evalcore.records.whole_question import part_columns
from evalcore.store import Store

_KeysById = dict[str, tuple[str, str]]
"""For each case's id, the keys of its input and of one run's answer."""


def unmatched_votes(store: Store, votes: Sequence[Vote]) -> list[Vote]:
    """Return the votes on answers that no run has."""
    known = store.votes.known_answers(votes)
    return [vote for vote in votes if not _is_on(vote, vote.input_key, known)]


def _is_on(vote: Vote, input_key: str, answers: set[tuple[str, str]]) -> bool:
    return all((input_key, key) in answers for key in (vote.a_key, vote.b_key or vote.a_key))


def with_whole_questions(store: Store, table: Table, votes: Sequence[Vote]) -> list[Vote]:
    """Give votes the keys of cases whose question has more parts, such as options or a context.

    A vote's `row` must be its row in the table. It is matched to a case if the row has the case's
    input, both of its answers, and no other text for one of its parts.
    """
    known = store.votes.known_answers(votes)
    answered = {key for _, key in known}
    rows = {
        vote.row: vote
        for vote in votes
        if vote.a_key in answered and not _is_on(vote, vote.input_key, known)
    }
    cases_by_input = _cases_with_parts(store) if rows else {}
    input_keys = {}
    for row, vote in rows.items():
        cells = dict(zip(map(fold, table.columns), table.rows[row], strict=True))
        candidates = (
            case for cell in cells.values() for case in cases_by_input.get(digest(cell), ())
        )
        keys = {digest(case.identity) for case in candidates if _has_same_parts(case, cells)}
        keys = {key for key in keys if _is_on(vote, key, known)}
        if len(keys) == 1:
            input_keys[row] = keys.pop()
    return [replace(vote, input_key=input_keys.get(vote.row, vote.input_key)) for vote in votes]


def _cases_with_parts(store: Store) -> dict[str, list[Case]]:
    by_input = defaultdict(list)
    for dataset in store.datasets.all():
        if part_columns(dataset.columns, dataset.metadata).columns:
            for case in store.datasets.cases(dataset):
                by_input[digest(case.input)].append(case)
    return by_input


def _has_same_parts(case: Case, cells: dict[str, str]) -> bool:
    return all(
        cells[fold(column)].split() == case.metadata.get(column, "").split()
        for column in case.parts.columns
        if fold(column) in cells
    )


def with_keys_by_case_id(store: Store, votes: Sequence[Vote]) -> list[Vote]:
    """Give keys to the votes of an export that names only cases and models.

    They get them if only one set of answers fits, or if one set already has all of these votes.
    Otherwise they are returned as they are, and count for no run.
    """
    if any(vote.model_a == vote.model_b for vote in votes):
        return list(votes)
    ids_by_model = defaultdict(set)
    for vote in votes:
        for model in filter(None, (vote.model_a, vote.model_b)):
            ids_by_model[model].add(vote.case_id)
    if len(ids_by_model) > 2:
        return list(votes)
    choices = [_answers_of(store, model, ids) for model, ids in ids_by_model.items()]
    readings = []
    for answers in product(*choices):
        if keyed := _keyed(votes, dict(zip(ids_by_model, answers, strict=True))):
            readings.append(keyed)
    if len(readings) > 1:
        readings = [keyed for keyed in readings if _are_all_here(store, keyed)][:1]
    return readings[0] if readings else list(votes)


def _answers_of(store: Store, model: str, case_ids: set[str]) -> list[_KeysById]:
    """Return each different set of answers that a model has given to all of some cases."""
    found = []
    for run in store.runs.all():
        if run.model == model:
            keys = {
                answer.case_id: (answer.input_key, answer.output_key)
                for answer in store.votes.first_answers(run)
                if answer.case_id in case_ids
            }
            if len(keys) == len(case_ids) and keys not in found:
                found.append(keys)
    return found


def _keyed(votes: Sequence[Vote], by_model: dict[str, _KeysById]) -> list[Vote] | None:
    """Put the votes on these answers, or return None if the answers are to different inputs."""
    keyed = []
    for vote in votes:
        input_key, a_key = by_model[vote.model_a][vote.case_id]
        b_key = ""
        if vote.model_b:
            input_of_b, b_key = by_model[vote.model_b][vote.case_id]
            if input_of_b != input_key:
                return None
        keyed.append(replace(vote, input_key=input_key, a_key=a_key, b_key=b_key))
    return keyed


def _are_all_here(store: Store, votes: Sequence[Vote]) -> bool:
    subjects = set(map(subject_of, _votes_here(store, votes)))
    return all(subject_of(vote) in subjects for vote in votes)


def _votes_here(store: Store, votes: Sequence[Vote]) -> list[Vote]:
    """Return the votes in datasets, and then the stored ones on these inputs, oldest first."""
    in_datasets = [
        vote
        for dataset in store.datasets.all()
        if has_votes(dataset)
        for vote in votes_of_dataset(store, dataset)
    ]
    return in_datasets + store.votes.on_inputs([vote.input_key for vote in votes])


def new_votes(store: Store, votes: Sequence[Vote], source: str, *, is_export: bool) -> list[Vote]:
    """Return the votes of a file that are to be stored under the name `source`.

    A file never replaces a readable vote that was cast here. An export also leaves alone the votes
    from other files that it only repeats, or that are newer.
    """
    if is_export:
        here = [vote for vote in _votes_here(store, votes) if vote.source != source]
    else:
        stored = store.votes.on_inputs([vote.input_key for vote in votes if vote.a_key])
        here = [vote for vote in stored if not vote.source]
    by_subject = defaultdict(list)
    for vote in here:
        by_subject[subject_of(vote)].append(vote)
    return [
        vote
        for vote in votes
        if not vote.a_key or all(_adds_to(ours, vote) for ours in by_subject[subject_of(vote)])
    ]


def _adds_to(ours: Vote, theirs: Vote) -> bool:
    if theirs.choice == "unreadable":
        return False
    if ours.choice == "unreadable":
        return True
    our_choice = ours.choice if ours.sides == theirs.sides else mirrored(ours.choice)
    return bool(ours.source) and our_choice != theirs.choice and theirs.cast_at >= ours.cast_at
