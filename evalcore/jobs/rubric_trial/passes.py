"""What a trial consists of: a pass over the labels for each judge, and perhaps one for "before"."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from evalcore.analysis.labels.records import Basis, Label
from evalcore.analysis.rubric_trial.records import TrialVerdict
from evalcore.jobs.rubric_trial.verdict_sheets import VerdictSheets
from evalcore.jobs.stored_label_verdicts import stored_verdicts
from evalcore.records.base import Record
from evalcore.records.models import Model
from evalcore.records.rubrics import Rubric
from evalcore.records.text import digest
from evalcore.store import Store

_FIRST_LABELS = 10
"""A judge that fails on this many labels, and has succeeded on none, is not asked further."""


class TrialSpec(Record):
    """What a trial's job does. Its `run_ids` are the labelled runs, and its `models` the judges.

    Attributes:
        rubric: The draft's name. The job is renamed and deleted with the rubric of that name.
        draft: The rubric to try.
        before: What the draft is compared with: the `saved` version under the first judge, the
            grading that the runs have, or nothing.
        saved: The saved version, if that is what it is compared with.
        basis: Whether the labels are marks or choices.
        sample: The most labels to try.
        label_keys: The labels to try.
        seen: The questions of those that the draft, or what it is compared with, has seen. Their
            labels are tried, and are no evidence.
        judges: The fingerprint of each judge.
        attempt: The draft's number among those that have been held against these labels. It
            is 0 for a saved rubric that is only measured.
    """

    rubric: str
    draft: Rubric
    before: Literal["saved", "grading", "nothing"]
    saved: Rubric | None
    basis: Basis
    sample: int
    label_keys: tuple[str, ...]
    seen: tuple[str, ...] = ()
    judges: tuple[str, ...]
    attempt: int

    @property
    def fingerprint(self) -> str:
        """A hash that is equal for two trials that would show the same, whatever the names."""
        saved = self.saved.fingerprint if self.saved else ""
        labels = (*self.label_keys, *self.seen)
        return digest(self.draft.fingerprint, self.before, saved, *self.judges, *labels)

    def own_labels(self, labels: Sequence[Label]) -> list[Label]:
        """Pick the trial's labels from all there are now. A person may have withdrawn some."""
        keys = set(self.label_keys)
        return [label for label in labels if label.key in keys]


@dataclass
class Pass:
    """One judge applying one rubric to all the labels.

    Attributes:
        model: The judge.
        fingerprint: The judge's fingerprint.
        rubric: The draft, or the saved version.
        labels: The labels to judge.
        given: What the judge has said so far, by the key of a label.
    """

    model: Model
    fingerprint: str
    rubric: Rubric
    labels: Sequence[Label]
    given: dict[str, TrialVerdict]

    def pending(self, *, retry: bool) -> list[Label]:
        """Return the labels that the judge is still to be asked about.

        A reply without a verdict was paid for, so it is asked for again only with `retry`, or
        under another token cap.
        """
        settled = {}
        for key, each in self.given.items():
            would_fail_again = each.has_replied and each.max_tokens == self.model.max_tokens
            if each.verdict or (would_fail_again and not retry):
                settled[key] = each
        if self.always_fails(settled):
            return []
        return [label for label in self.labels if label.key not in settled]

    def always_fails(self, given: Mapping[str, TrialVerdict]) -> bool:
        """Return whether these replies show that the judge is not worth asking further."""
        # Failures come back sooner than verdicts, so this rests on labels chosen beforehand.
        has_tried_first = all(label.key in given for label in self.labels[:_FIRST_LABELS])
        return has_tried_first and not any(each.verdict for each in given.values())


def passes_of(
    store: Store, spec: TrialSpec, models: Sequence[Model], labels: Sequence[Label]
) -> list[Pass]:
    """Return each judge's pass under the draft, and last any pass under the saved version."""
    sheets = VerdictSheets(store)
    passes = [
        Pass(model, fingerprint, spec.draft, labels, sheets.get(labels, fingerprint, spec.draft))
        for model, fingerprint in zip(models, spec.judges, strict=True)
    ]
    if spec.saved:
        given = sheets.get(labels, spec.judges[0], spec.saved)
        for key, (verdict, reason) in stored_verdicts(store, labels, models[0], spec.saved).items():
            given[key] = TrialVerdict(verdict=verdict, reason=reason, has_replied=True)
        passes.append(Pass(models[0], spec.judges[0], spec.saved, labels, given))
    return passes
