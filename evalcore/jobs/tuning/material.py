"""Choosing the labels that teach a judge and those that test it, and seeing if they are enough."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from evalcore.analysis.labels.change import MIN_QUESTIONS, count_questions, is_one_sided
from evalcore.analysis.labels.gathering import gather_labels
from evalcore.analysis.labels.records import Basis, Label
from evalcore.analysis.labels.seen import places_of, seen_questions
from evalcore.analysis.labels.split import is_held_out, split_labels, tuned_on_after
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.tuning.records import Obstacle, Shortfall
from evalcore.analysis.tuning.shortfall import cases_to_review, new_questions_for
from evalcore.jobs.label_judge import require_hidden_labels
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.tuning.case_work import with_case_notes
from evalcore.jobs.tuning.subject import (
    Subject,
    TuningRequest,
    labelled_cases,
    subject_of_choices,
    subject_of_marks,
)
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.reports.sentences import tuning as sentences
from evalcore.store import Store

MAX_TUNING = 200
MAX_HELD_OUT = 400
_MAX_SEARCHED = 1_000
"""The tuning labels are picked from this many, all of which then stop being evidence."""


@dataclass(frozen=True)
class Material:
    """The labels of one kind on some runs, split and sampled.

    Attributes:
        runs: The runs, oldest first.
        subject: What the judge goes by now.
        labels: Every label that those criteria apply to.
        tuning: The ones that the teacher may see.
        held_out: The ones that test the draft.
        tuned_on: The `tuned_on` that the draft will have.
        notes: What the user should know about these labels.
        bases: The kinds of label that the runs have.
    """

    runs: Sequence[Run]
    subject: Subject
    labels: list[Label]
    tuning: list[Label]
    held_out: list[Label]
    tuned_on: tuple[str, ...]
    notes: list[str]
    bases: tuple[Basis, ...] = ()

    @property
    def obstacle(self) -> Obstacle | None:
        """Why no draft could be tested on these labels, or None if one could."""
        if count_questions(self.held_out) < MIN_QUESTIONS:
            return "too few"
        return "one-sided" if is_one_sided(self.held_out) else None


def gather_material(
    store: Store, inputs: InputResolver, runs: Sequence[Run], request: TuningRequest
) -> Material:
    """Gather the labels of the kind that is asked for, or else of the kind that suits the runs.

    Raises:
        EvalcoreError: The runs cannot be used, or the request contradicts itself.
    """
    runs = sorted({run.id: run for run in runs}.values(), key=lambda run: int(run.id))
    _require_usable(runs, request)
    possible: list[Basis] = ["marks", "choices"] if len(runs) > 1 else ["marks"]
    labels = {basis: gather_labels(store, runs, basis) for basis in possible}
    present = [basis for basis in possible if labels[basis]]
    asked = "choices" if request.criteria else request.labels
    wanted = [asked] if asked else present or possible

    candidates, errors = [], []
    for basis in wanted:
        try:
            candidates.append(_material(store, inputs, runs, request, basis, labels[basis]))
        except EvalcoreError as error:  # The other kind of label may still be usable.
            errors.append(error)
    if not candidates:
        raise errors[0]
    best = max(candidates, key=_suitability)
    notes = best.notes
    if not asked and len(present) > 1:
        notes = [sentences.both_kinds_note(best.subject.basis), *notes]
    return replace(best, notes=notes, bases=tuple(present))


def shortfall_of(store: Store, material: Material) -> Shortfall:
    """Work out how many more labels are needed, where there are too few."""
    subject, runs = material.subject, material.runs
    held_out = count_questions(material.held_out)
    try:
        pairing = Pairing(store, runs[0], runs[:2][-1])
    except EvalcoreError:  # The two runs have no case in common.
        pairing = Pairing(store, runs[0], runs[0])
    return Shortfall(
        held_out=held_out,
        corrections=sum(not label.can_test for label in material.labels),
        to_review=cases_to_review(
            pairing, subject.basis, material.held_out, set(material.tuned_on), subject.applies_to
        ),
        new_questions=new_questions_for(MIN_QUESTIONS - held_out),
    )


def _require_usable(runs: Sequence[Run], request: TuningRequest) -> None:
    if not runs:
        raise EvalcoreError("Name the runs whose answers people have labelled.")
    for run in runs:
        if not run.has_text:
            raise EvalcoreError(
                f"Run {run.id} has scores and no answers, so a judge has nothing to read."
            )
        if run.live:
            raise EvalcoreError(f"Run {run.id} is still running. Wait until it has ended.")
    if request.criteria and request.labels == "marks":
        raise EvalcoreError("Criteria in your own words are for choices. Marks need a rubric.")
    if len(runs) == 1 and (request.criteria or request.labels == "choices"):
        raise EvalcoreError("A pairwise judge learns from choices between two runs. Name two.")


def _suitability(material: Material) -> tuple[bool, bool, int, bool]:
    """Prefer labels that can test, then those of a judge that the runs have, and then the most."""
    subject = material.subject
    questions = count_questions(material.held_out)
    can_test = material.obstacle is None
    return can_test, can_test and subject.has_judged, questions, subject.has_judged


def _material(
    store: Store,
    inputs: InputResolver,
    runs: Sequence[Run],
    request: TuningRequest,
    basis: Basis,
    labels: list[Label],
) -> Material:
    if basis == "choices":
        subject, used = subject_of_choices(store, inputs, runs, request), labels
    else:
        cases = labelled_cases(store, runs, labels)
        subject = subject_of_marks(store, inputs, runs, request, list(cases.values()))
        used = [
            label
            for label in labels
            if label.key not in cases or subject.applies_to(cases[label.key])
        ]

    rubric = subject.rubric
    require_hidden_labels(rubric, runs)
    # The draft is yet to be written, so it comes after everything that a trial has shown.
    seen = seen_questions(store, rubric, places_of(used)) | store.shown_labels.questions()
    split = split_labels(used, seen)
    searched = with_case_notes(store, runs, _first_questions(split.tuning, _MAX_SEARCHED))
    most_telling_first = sorted(searched, key=lambda label: label.can_test and not label.has_notes)
    tuning = most_telling_first[:MAX_TUNING]
    held_out = _first_questions(split.held_out, MAX_HELD_OUT)

    notes = list(subject.notes)
    if spent := sum(is_held_out(x.question) and x.question in seen for x in split.tuning):
        notes.append(sentences.seen_labels_note(spent))
    if len(used) < len(labels):
        notes.append(sentences.other_rubrics_note(len(labels) - len(used), rubric))
    if len(tuning) < len(split.tuning) or len(held_out) < len(split.held_out):
        notes.append(sentences.sample_note(len(tuning), len(held_out), len(used)))
    tuned_on = tuned_on_after(rubric.tuned_on, searched)
    return Material(runs, subject, used, tuning, held_out, tuned_on, notes)


def _first_questions(labels: Sequence[Label], most: int) -> list[Label]:
    """Take about `most` labels from the start of their random order, and never part of a question."""
    taken: list[Label] = []
    questions: set[str] = set()
    for label in labels:
        is_enough = len(taken) >= most and len(questions) >= 2 * MIN_QUESTIONS
        if is_enough and label.question not in questions:
            break
        taken.append(label)
        questions.add(label.question)
    return taken
