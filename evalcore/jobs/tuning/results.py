"""What came of teaching a judge, in figures and in words."""

from collections.abc import Sequence

from evalcore.analysis.labels.change import agreement_change
from evalcore.analysis.labels.records import AgreementChange
from evalcore.analysis.tuning.records import Tuning, TuningResult
from evalcore.jobs.tuning.material import Material, shortfall_of
from evalcore.records.jobs import Job
from evalcore.reports.sentences import tuning as sentences
from evalcore.reports.sentences.agreement_changes import change_notes, change_verdict
from evalcore.store import Store


def lacking_labels(store: Store, material: Material) -> TuningResult | None:
    """Return the result for labels that could not test any draft, or None for those that could."""
    if material.obstacle is None:
        return None
    verdict, notes, more_needed = sentences.ONE_SIDED, material.notes, 0
    if material.obstacle == "too few":
        shortfall = shortfall_of(store, material)
        verdict = sentences.too_few_text(shortfall, material.subject.basis, len(material.runs))
        more_needed = shortfall.to_review or shortfall.new_questions
        if shortfall.to_review:
            notes = [sentences.in_a_file_note(shortfall), *notes]
    return TuningResult(
        held_out=len(material.held_out),
        outcome=material.obstacle,
        verdict=verdict,
        notes=tuple(notes),
        more_needed=more_needed,
        basis=material.subject.basis,
        tuning_labels=len(material.tuning),
        judge=None,
        teacher=None,
        run_ids=tuple(run.id for run in material.runs),
    )


def change_of(state: Tuning, job: Job) -> AgreementChange | None:
    """Return the change on the held-out labels. It is shown only once it counts as an attempt."""
    if state.attempt is None or job.live or job.cut_short:
        return None
    return agreement_change(state.held_out, state.before, state.after, state.attempt)


def result_of(
    state: Tuning, run_ids: Sequence[str], change: AgreementChange | None, judge: str, teacher: str
) -> TuningResult:
    """Put a draft and its test, or the reason that there is none, into a result."""
    verdicts = {
        "no disagreements": sentences.no_disagreements_text(state),
        "no proposal": sentences.NO_PROPOSAL,
        None: sentences.UNFINISHED,
    }
    draft_notes = sentences.draft_notes(state, teacher) if state.draft else []
    result = TuningResult(
        held_out=len(state.held_out),
        rubric=state.draft,
        outcome=state.dead_end or "unfinished",
        verdict=verdicts[state.dead_end],
        notes=(*draft_notes, *state.notes),
        basis=state.basis,
        tuning_labels=len(state.tuning),
        disagreements=len(state.disagreements) if state.draft or state.dead_end else None,
        judge=judge,
        teacher=teacher,
        run_ids=tuple(run_ids),
    )
    if change is None:
        return result
    notes = [" ".join(change_notes(change)), *result.notes]
    if change.outcome == "worse":
        notes.insert(1, sentences.WORSE)
    return result.replace(
        improved=change.outcome == "improved",
        before=change.before,
        after=change.after,
        outcome=change.outcome,
        verdict=change_verdict(change, sentences.HELD_OUT),
        notes=tuple(notes),
        difference=change.difference,
        ci=change.ci,
        attempt=change.attempt,
        fixed=len(change.fixed),
        broken=len(change.broken),
    )
