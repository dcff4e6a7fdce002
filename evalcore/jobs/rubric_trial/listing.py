"""Choosing the labels whose cases a trial lists, and recording that they have been shown."""

from collections.abc import Iterator, Sequence

from evalcore.analysis.labels.records import Label
from evalcore.analysis.labels.seen import note_shown
from evalcore.analysis.labels.split import is_held_out
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.rubric_trial.passes import TrialSpec
from evalcore.jobs.rubric_trial.plan import spec_of, trial_jobs
from evalcore.jobs.tuning.plan import tunings
from evalcore.records.rubrics import Rubric
from evalcore.records.runs import Run
from evalcore.store import Store


def open_to_view(
    store: Store,
    inputs: InputResolver,
    spec: TrialSpec,
    labels: Sequence[Label],
    *,
    held_out_too: bool,
) -> list[Label]:
    """Return the labels to list: the tuning half, any that were shown before, and corrections.

    A half is recorded whole, because the cases that a page leaves out are those the judge got right.
    """
    shown = store.shown_labels.questions()
    opened = [
        label
        for label in labels
        if held_out_too or label.question in shown or not is_held_out(label.question)
    ]
    note_shown(store, opened, spec.rubric, _written_rubrics(store, inputs))
    keys = {label.key for label in opened}
    return [label for label in labels if label.key in keys or not label.can_test]


def open_all_to_view(
    store: Store, inputs: InputResolver, runs: Sequence[Run], labels: Sequence[Label]
) -> None:
    """Record that some runs' labels are open to view, for each rubric tried or taught on them."""
    written = list(_written_rubrics(store, inputs))
    questions = {label.question for label in labels}
    names = {spec_of(job).rubric for job in trial_jobs(store, runs)}
    names.update(rubric.name for rubric in written if not questions.isdisjoint(rubric.tuned_on))
    for name in sorted(names) or [""]:
        note_shown(store, labels, name, written)


def _written_rubrics(store: Store, inputs: InputResolver) -> Iterator[Rubric]:
    """Yield every rubric that has been saved, tried, taught or used."""
    for name in inputs.rubrics():
        yield from inputs.rubric_versions(name)
    runs = store.runs.all()
    for job in trial_jobs(store, runs):
        yield spec_of(job).draft
    for tuning in tunings(store).all().values():
        if tuning.draft:
            yield tuning.draft
    for run in runs:
        if run.spec.scoring.rubric:
            yield run.spec.scoring.rubric
            yield from run.spec.scoring.case_rubrics.values()
    for judge in store.judges.all().values():
        if isinstance(judge.criteria, Rubric):
            yield judge.criteria
