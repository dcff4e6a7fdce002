"""Counting the rubrics that have been held against the same labels, by hand or by tuning.

Among many attempts, one does well by luck. `agreement_change` allows for that, given the number.
"""

from collections.abc import Sequence

from evalcore.analysis.labels.records import Label
from evalcore.records.rubrics import Rubric
from evalcore.records.text import digest
from evalcore.store import Store
from evalcore.store.label_attempts import LabelAttempt


def attempt_identity(labels: Sequence[Label], judge: str, criteria: str | Rubric | None) -> str:
    """Hash what makes an attempt a new one. `judge` is the judge's fingerprint."""
    written = criteria.fingerprint if isinstance(criteria, Rubric) else criteria
    return digest(str(len(labels[0].run_ids)), judge, written)


def attempt_number(store: Store, labels: Sequence[Label], identity: str = "") -> int:
    """Return the number that an attempt has, or would get, among those on any of these questions."""
    questions = {label.question for label in labels}
    earlier = [
        attempt.identity
        for attempt in store.label_attempts.all()
        if not questions.isdisjoint(attempt.questions)
    ]
    return list(dict.fromkeys([*earlier, identity])).index(identity) + 1


def note_attempt(store: Store, labels: Sequence[Label], identity: str) -> int:
    """Store an attempt, and return its number. The same one again keeps its number."""
    run_ids = {run_id for label in labels for run_id in label.run_ids}
    with store.database.write():
        attempt = LabelAttempt(
            identity=identity,
            questions=tuple(sorted({label.question for label in labels})),
            dataset_ids=tuple(sorted({store.runs.get(run_id).dataset.id for run_id in run_ids})),
        )
        store.label_attempts.add(attempt)
        return attempt_number(store, labels, identity)
