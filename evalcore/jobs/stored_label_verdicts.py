"""The verdicts on labelled answers that the workspace already holds, so that none is paid for twice.

All are read as the grader gave them, without people's corrections.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evalcore.analysis.file_votes import versions_with_votes
from evalcore.analysis.labels.records import VERDICTS, Label
from evalcore.analysis.pair_votes import PairVotes, pair_votes
from evalcore.analysis.pairing import Pairing
from evalcore.datasets.dataset_votes import grade_scales, grades_are_scores
from evalcore.jobs.label_judge import JudgeVerdict
from evalcore.jobs.pairwise.raters import is_name_of, judge_fingerprint
from evalcore.records.datasets import Case
from evalcore.records.models import Model
from evalcore.records.options import Function
from evalcore.records.results import JUDGE, Result
from evalcore.records.rubrics import Rubric
from evalcore.records.runs import Run
from evalcore.records.text import digest
from evalcore.scorers.judges.scorers import RubricScorer
from evalcore.store import Store


class Grading(NamedTuple):
    """What graded some labelled answers, and what it said.

    Attributes:
        verdicts: Its verdict by the key of a label.
        runs: For marks, the runs whose passes and fails these are.
        judges: For choices, the names of the pairwise judges whose votes these are.
    """

    verdicts: dict[str, JudgeVerdict]
    runs: list[Run]
    judges: list[str]


def judge_identity(model: Model, function: Function | None = None) -> str:
    """Hash a judge with its connection, since two servers may use one name for different models."""
    connection = model.connection.name if model.connection else ""
    return digest(judge_fingerprint(model, function), connection)


def stored_verdicts(
    store: Store,
    labels: Sequence[Label],
    model: Model,
    criteria: str | Rubric | None,
    function: Function | None = None,
) -> dict[str, JudgeVerdict]:
    """Return, by the key of a label, the verdicts that this very judge gave under these criteria.

    A label on which it gave none is left out. `function` is the judge, if it is one. A run does not
    record a function's code, so its verdicts on single answers are never taken for a function's.
    """
    fingerprint = judge_fingerprint(model, function)
    verdicts: dict[str, JudgeVerdict] = {}
    if isinstance(criteria, Rubric) and model.source != "function":
        runs = [run for run in store.runs.all() if _is_judged_by(run, model, criteria)]
        for label, run, case, result in _same_answers(store, labels, runs):
            rubric = RubricScorer(run.spec.scoring, run.dataset, None).rubric_for(case)
            score = result.scores.get(JUDGE)
            if score and score.passed is not None and _are_alike(rubric, criteria):
                verdict = JudgeVerdict("pass" if score.passed else "fail", score.reason)
                verdicts.setdefault(label.key, verdict)

    names = [
        name
        for name, record in store.judges.all().items()
        if record.fingerprint == fingerprint and _are_alike(record.criteria, criteria)
        if is_name_of(name, model)
    ]
    if names:
        for votes, own_labels in _votes_on_pairs(store, labels):
            for name in names:
                verdicts |= _choices_of(name, votes, own_labels)
    return verdicts


def present_grading(store: Store, labels: Sequence[Label]) -> Grading:
    """Return what graded the labelled answers: their latest graded run, or the main pairwise judge."""
    verdicts: dict[str, JudgeVerdict] = {}
    graded_runs = [run for run in store.runs.all() if _is_graded_automatically(store, run)]
    runs: dict[str, Run] = {}
    for label, run, _, result in _same_answers(store, labels, graded_runs):
        if label.key not in verdicts and result.status in ("passed", "failed"):
            deciding = [score for score in result.scores.values() if not score.beside]
            reason = " ".join(score.reason for score in deciding if not score.sampled)
            passed = result.status == "passed"
            verdicts[label.key] = JudgeVerdict("pass" if passed else "fail", reason)
            runs[run.id] = run
        if len(verdicts) == len(labels):
            break

    judges = []
    for votes, own_labels in _votes_on_pairs(store, labels):
        if votes.main_judge and (found := _choices_of(votes.main_judge, votes, own_labels)):
            verdicts |= found
            judges.append(votes.main_judge)
    return Grading(verdicts, list(runs.values()), list(dict.fromkeys(judges)))


def _is_graded_automatically(store: Store, run: Run) -> bool:
    """People's own grades can be a run's scores, and would agree with the labels every time."""
    scoring = run.spec.scoring
    if grades_are_scores(run.dataset):
        return scoring.has_own_grader and not any(each.decides for each in scoring.file_scores)
    # A later version of the file may say that the column which scored the run is people's.
    of_people = {name for each in versions_with_votes(store, run) for name in grade_scales(each)}
    if any(each.decides and each.column in of_people for each in scoring.file_scores):
        return False
    return not scoring.is_empty


def _are_alike(one: str | Rubric | None, other: str | Rubric | None) -> bool:
    if isinstance(one, Rubric) and isinstance(other, Rubric):
        return one.fingerprint == other.fingerprint
    return one == other


def _is_judged_by(run: Run, model: Model, rubric: Rubric) -> bool:
    scoring = run.spec.scoring
    if scoring.judge is None or judge_identity(scoring.judge) != judge_identity(model):
        return False
    rubrics = (scoring.rubric, *scoring.case_rubrics.values())
    return any(_are_alike(each, rubric) for each in rubrics)


def _by_runs(labels: Sequence[Label], size: int) -> dict[tuple[str, ...], list[Label]]:
    """Group the labels that are on `size` answers by their runs."""
    groups = defaultdict(list)
    for label in labels:
        if len(label.run_ids) == size:
            groups[label.run_ids].append(label)
    return groups


def _same_answers(
    store: Store, labels: Sequence[Label], runs: Sequence[Run]
) -> Iterator[tuple[Label, Run, Case, Result]]:
    """Yield each mark with every one of `runs` that has the same answer to the same question."""
    for (run_id,), own_labels in _by_runs(labels, 1).items():
        own_run = store.runs.get(run_id)
        by_position = {label.positions[0]: label for label in own_labels}
        positions = sorted(by_position)
        own_results = store.results.at(own_run, positions)
        for run in runs:
            if run.dataset.id != own_run.dataset.id:
                continue
            if run.spec.model.prompt != own_run.spec.model.prompt:
                continue
            for case, results in store.results.with_cases(run.uncorrected, positions):
                if not results:
                    continue
                answer, own = results[0].answer, own_results[case.position][0].answer
                if (answer.output, answer.columns) == (own.output, own.columns):
                    yield by_position[case.position], run, case, results[0]


def _votes_on_pairs(
    store: Store, labels: Sequence[Label]
) -> Iterator[tuple[PairVotes, list[Label]]]:
    for run_ids, own_labels in _by_runs(labels, 2).items():
        a, b = map(store.runs.get, run_ids)
        yield pair_votes(Pairing(store, a, b)), own_labels


def _choices_of(judge: str, votes: PairVotes, labels: Sequence[Label]) -> dict[str, JudgeVerdict]:
    """Return one pairwise judge's readable votes on the labels of one pair of runs."""
    places = {(pair.a, pair.b): pair.place for pair in votes.pairs}
    by_place = votes.judges.get(judge, {})
    found = {}
    for label in labels:
        vote = by_place.get(places.get((label.positions[0], label.positions[1]), -1))
        if vote is None:
            continue
        reason = vote.note
        if vote.shown_first == "b":  # In that note, "A" is the other answer.
            reason = vote.reversed_note
        for verdict in VERDICTS["choices"]:
            if verdict == vote.choice:
                found[label.key] = JudgeVerdict(verdict, reason)
    return found
