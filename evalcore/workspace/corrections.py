"""People's corrections of scores."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from numbers import Real

from evalcore.jobs.runs.corrections import fitted, refresh, spread
from evalcore.jobs.runs.rescoring import as_scored_by
from evalcore.records.corrections import corrected, original_grades, standing
from evalcore.records.datasets import Case
from evalcore.records.errors import EvalcoreError
from evalcore.records.results import JUDGE, Correction, Result
from evalcore.records.runs import Run
from evalcore.records.text import find_name, listing, quoted, valid_unicode
from evalcore.reports.corrections import CorrectionDocument, corrections_of
from evalcore.scorers.subjects import rubric_of, subjects_of
from evalcore.store import Store
from evalcore.store.result_rows import output_key


class Corrections:
    """Corrections of scores, as `Workspace.corrections`.

    A correction holds in every run, earlier or later, that has the same output for the same
    question, context and expected answer, under the same scorer or criterion.

    Example:
        >>> import evalcore
        >>> workspace = evalcore.Workspace()
        >>> report = evalcore.run("examples/tickets.csv", outputs=["output_a"], scorers=["exact"])
        >>> run = workspace.runs.get(report.runs[0].id)
        >>> case = workspace.datasets.cases(run.dataset)[0]
        >>> result = workspace.corrections.add(
        ...     run, case.id, passed=True, reason="The same total.", author="Ann"
        ... )
        >>> [(each.author, each.passed) for each in workspace.corrections.of([run])]
        [('Ann', True)]
    """

    def __init__(self, store: Store) -> None:
        self._store = store

    def of(self, runs: Sequence[Run]) -> list[CorrectionDocument]:
        """List the corrections that stand in some runs, each with the score that it replaces."""
        return [each for run in runs for each in corrections_of(self._store, run)]

    def add(
        self,
        run: Run,
        case_id: str,
        *,
        reason: str,
        author: str,
        passed: bool | None = None,
        score: float | None = None,
        scorer: str | None = None,
        repeat: int = 0,
    ) -> Result:
        """Correct one score of one answer. The original is kept, and every figure follows.

        Args:
            run: The run, as it is stored or as `workspace.analysis.current` returns it.
            case_id: The id of the case.
            reason: Why the score was wrong.
            author: Who corrects it.
            passed: Whether the score passes. It can be left out for a rubric, a criterion or a
                file's score, where `score` and the passing mark decide.
            score: From 0 to 1, of which 1 is the best. By default, 1 for a pass and 0 for a fail.
            scorer: The name of the score, or "rubric.NAME" for a criterion, after which the
                rubric's overall score is weighed again. It can be left out if there is one score.
            repeat: Which attempt at the case, counted from 0.

        Returns:
            The result as it now stands. Making the same correction again changes nothing.

        Raises:
            EvalcoreError: The run is at work or has no such score, or an argument is not valid.
        """
        if passed not in (True, False, None) or (passed is None and score is None):
            raise EvalcoreError("`passed` is True, False, or left out when `score` decides.")
        if score is not None and not (isinstance(score, Real) and 0 <= score <= 1):
            raise EvalcoreError("A score is from 0 to 1.")
        if not reason.strip():
            raise EvalcoreError("A correction needs a reason.")
        value = float(bool(passed) if score is None else score)
        with self._store.database.locked():
            run, case, result = self._read(run, case_id, repeat)
            name = _score_name(result, scorer)
            correction = new_correction(name, value, passed, reason, author)
            correction = _with_outcome(correction, run, case, result)
            return self._record(run, case, result, correction)

    def undo(
        self,
        run: Run,
        case_id: str,
        *,
        author: str,
        scorer: str | None = None,
        repeat: int = 0,
        reason: str = "",
    ) -> Result:
        """Withdraw a correction from every run that has it, so that the original scores stand.

        The arguments are those of `add`. If the score is not corrected, nothing changes.

        Returns:
            The result as it now stands.

        Raises:
            EvalcoreError: The run is at work, or has no such score.
        """
        with self._store.database.locked():
            run, case, result = self._read(run, case_id, repeat)
            withdrawal = new_correction(_score_name(result, scorer), None, None, reason, author)
            return self._record(run, case, result, withdrawal)

    def _read(self, run: Run, case_id: str, repeat: int) -> tuple[Run, Case, Result]:
        """Read an answer, with its run as that is now. Each correction drops a run's rescorings."""
        stored = self._store.runs.get(run.id)
        run = as_scored_by(self._store, stored, run.spec.scoring) if run.rescored_as else stored
        position = self._store.queries.position_of(run, case_id)
        if position is not None:
            case, result = _case_and_result(self._store, run, position, repeat)
            if result:
                return run, case, result
        raise EvalcoreError(f"Run {run.id} has no result for the case “{case_id}”.")

    def _record(self, run: Run, case: Case, result: Result, correction: Correction) -> Result:
        if _says(standing(result.corrections).get(correction.scorer)) == _says(correction):
            return result
        record_corrections(self._store, [(run, case, result, correction)])
        _, _, result = self._read(run, case.id, result.repeat)
        return result


def new_correction(
    scorer: str, score: float | None, passed: bool | None, reason: str, author: str
) -> Correction:
    """A correction that is made now. Without a score, it withdraws the one that stands."""
    if not author.strip():
        raise EvalcoreError("A correction needs the name of who makes it.")
    return Correction(
        scorer=scorer,
        score=score,
        passed=None if passed is None else bool(passed),
        reason=valid_unicode(reason.strip()),
        author=valid_unicode(author.strip()),
        created_at=datetime.now(UTC),
    )


def record_corrections(store: Store, made: Sequence[tuple[Run, Case, Result, Correction]]) -> None:
    """Store corrections as made at one time, and take them to every run with the same answers.

    Each run may be a rescoring. The correction is then stored with the run's own results.
    """
    with store.database.write():
        runs = {run.id: run for run in store.runs.all()}
        now = _after_every_correction(store)
        changed_ids = set()
        to_spread = []
        for shown, case, shown_result, correction in made:
            run = runs.get(shown.id) or store.runs.get(shown.id)
            if run.live:
                raise EvalcoreError(f"Run {run.id} is running. Correct it once it has ended.")
            name = correction.scorer
            subject = subjects_of(shown, case, shown_result).get(name, "")
            correction = replace(correction, subject=subject, created_at=now)
            _, result = _case_and_result(store, run, case.position, shown_result.repeat)
            assert result, "A rescoring has only the results of its run."
            kept = [each for each in result.corrections if each.scorer != name or not each.followed]
            store.results.save_corrections(
                run, corrected(result, [*kept, correction], run.spec.scoring)
            )
            changed_ids.add(run.id)
            to_spread.append((case, output_key(run, result), {subject: correction}))
        for case, key, latest in to_spread:
            changed_ids |= spread(store, list(runs.values()), case, key, latest)
        refresh(store, [runs[run_id] for run_id in changed_ids])


def _after_every_correction(store: Store) -> datetime:
    """The present, unless an imported correction came from a clock that was ahead."""
    times = [
        each.created_at.astimezone(UTC) for each in store.corrections.latest().by_subject.values()
    ]
    return max([datetime.now(UTC), *(time + timedelta(microseconds=1) for time in times)])


def _case_and_result(
    store: Store, run: Run, position: int, repeat: int
) -> tuple[Case, Result | None]:
    ((case, results),) = store.results.with_cases(run, [position])
    return case, next((result for result in results if result.repeat == repeat), None)


def _says(correction: Correction | None) -> tuple[object, ...] | None:
    """What a correction says, apart from when. It is None for none, and for a withdrawal."""
    if correction is None or correction.score is None:
        return None
    return correction.score, correction.passed, correction.reason, correction.author


def _with_outcome(correction: Correction, run: Run, case: Case, result: Result) -> Correction:
    """Settle whether a corrected score passes, by its passing mark where it has one."""
    rubric = rubric_of(run.spec.scoring, case.with_columns(result.answer.columns))
    scorer, _, criterion = correction.scorer.partition(".")
    is_question = scorer == JUDGE and rubric is not None and rubric.asks_yes_or_no(criterion)
    if is_question and correction.score not in (0, 1):
        raise EvalcoreError(
            f"{quoted(criterion)} is a yes/no question, so it passes or fails, with no score between."
        )
    by_mark = fitted(correction, run, case, result)
    if correction.passed is not None and by_mark.passed != correction.passed:
        outcome = "passes" if by_mark.passed else "fails"
        raise EvalcoreError(
            f"By the passing mark of {quoted(correction.scorer)}, that score {outcome}."
        )
    if by_mark.passed is not None:
        return by_mark
    if correction.scorer != JUDGE or rubric is None or correction.score is None:
        raise EvalcoreError(f"Say whether the answer passes {quoted(correction.scorer)}.")
    return replace(correction, passed=round(correction.score * 10, 12) >= rubric.passing_score)


def _score_name(result: Result, wanted: str | None) -> str:
    """The name of the score to correct."""
    names = list(original_grades(result))
    if not names:
        raise EvalcoreError("This answer has no score to correct.")
    if wanted is None and len(result.scores) == 1:
        return names[0]
    if name := find_name(wanted or "", names):
        return name
    raise EvalcoreError(f"Name the score to correct, among {listing(names)}.")
