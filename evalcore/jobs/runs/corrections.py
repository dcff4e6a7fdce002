"""Making a correction follow its answer into every run that has it, earlier or later.

A result holds the corrections that were made on it, and a copy of the one that now stands for the
same subject elsewhere. So a run's figures, report and deletion need no other run.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from evalcore.records.corrections import corrected
from evalcore.records.datasets import Case
from evalcore.records.errors import EvalcoreError
from evalcore.records.results import JUDGE, Correction, Result
from evalcore.records.runs import Run
from evalcore.scorers.judges.scorers import rubric_named_by
from evalcore.scorers.subjects import rubric_of, subjects_of
from evalcore.scorers.versions import is_outdated
from evalcore.store import Store
from evalcore.store.corrections import LatestCorrections
from evalcore.store.result_rows import ResultRows, output_key


def may_apply(latest: LatestCorrections, run: Run, result: Result) -> bool:
    """A quick test that rules out nearly every result, without reading its case."""
    return bool(latest.by_subject) and output_key(run, result) in latest.output_keys


def follow(latest: Mapping[str, Correction], run: Run, case: Case, result: Result) -> Result:
    """The result with the latest correction of each of its subjects. `latest` is by subject."""
    corrections = list(result.corrections)
    subjects = {each.scorer: each.subject for each in corrections} | subjects_of(run, case, result)
    for name, subject in subjects.items():
        newest = latest.get(subject)
        earlier = [each for each in corrections if each.scorer == name]
        if newest is None or (earlier and not _is_later(newest, earlier[-1])):
            continue
        # An outdated copy goes, so that no run keeps the text of a correction that it does not use.
        corrections = [each for each in corrections if each.scorer != name or not each.followed]
        was_corrected_here = any(not each.followed for each in earlier)
        if newest.score is not None or was_corrected_here:
            corrections.append(
                fitted(replace(newest, scorer=name, followed=True), run, case, result)
            )
    if tuple(corrections) == result.corrections:
        return result
    return corrected(result, corrections, run.spec.scoring)


def _is_later(one: Correction, other: Correction) -> bool:
    return one.created_at.timestamp() > other.created_at.timestamp()


def fitted(correction: Correction, run: Run, case: Case, result: Result) -> Correction:
    """Have a corrected criterion or file's score pass or fail by this run's own passing mark."""
    scoring, score = run.spec.scoring, correction.score
    if score is None:
        return correction
    if file_score := scoring.file_score(correction.scorer):
        scale = file_score.scale
        return replace(correction, passed=scale.passes(scale.value_of(score)))
    case = case.with_columns(result.answer.columns)
    rubric = rubric_of(scoring, case)
    if rubric and correction.scorer.startswith(f"{JUDGE}."):
        passed = round(score * 10, 12) >= rubric.passing_score
        if rubric.asks_yes_or_no(correction.scorer.removeprefix(f"{JUDGE}.")):
            passed = score == 1
        return replace(correction, passed=passed, case_rubric=rubric_named_by(case) or "")
    return correction


def spread(
    store: Store, runs: Sequence[Run], case: Case, key: str | None, latest: Mapping[str, Correction]
) -> set[str]:
    """Apply corrections wherever these runs gave the text with this key to this case's input.

    Returns the ids of the runs that need `refresh`. Both belong in one transaction.
    """
    changed_ids = set()
    positions = store.corrections.same_answers(runs, case, key)
    for run in runs:
        if run.id not in positions:
            continue
        if is_outdated(run.spec.scoring):
            changed_ids.add(run.id)  # Its rescoring may have a scorer that it has not.
        if _follow_at(store, run, positions[run.id], latest):
            _require_not_betting(run)
            changed_ids.add(run.id)
    return changed_ids


def catch_up(
    store: Store, runs: Sequence[Run], saved: ResultRows, latest: LatestCorrections
) -> None:
    """Apply what people have corrected or withdrawn since some new results were graded."""
    concerned = [place for place in saved.places() if place.output_key in latest.output_keys]
    for run in runs:
        positions = {each.position for each in concerned if each.results_id == int(run.results_id)}
        _follow_at(store, run, sorted(positions), latest.by_subject)


def _follow_at(
    store: Store, run: Run, positions: Sequence[int], latest: Mapping[str, Correction]
) -> bool:
    """Bring a run's stored results at some positions up to date, and say whether any changed."""
    has_changed = False
    for case, results in store.results.with_cases(run, positions):
        for result in results:
            followed = follow(latest, run, case, result)
            if followed is not result:
                store.results.save_corrections(run, followed)
                has_changed = True
    return has_changed


def is_betting(run: Run) -> bool:
    """A run that may stop early has already bet on the scores that it has stored."""
    return run.live and bool(run.spec.stop_early_seed)


def _require_not_betting(run: Run) -> None:
    if is_betting(run):
        raise EvalcoreError(
            f"Run {run.id} has the same answer, and is deciding whether to stop early. Correct the "
            "score once that run has ended."
        )


def refresh(store: Store, runs: Sequence[Run]) -> None:
    """Add up the totals of corrected runs again, and mark all that was cached of them as stale."""
    for run in runs:
        if run.live:
            store.runs.update(run.id)
        else:
            store.runs.update(run.id, status=run.status)
