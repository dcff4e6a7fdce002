"""The judges, scorers and scores that people's votes on two runs can be held against.

All are read as the scorers gave them, because corrections are not made on a random sample.
"""

from dataclasses import replace

import numpy as np

from evalcore.analysis.metrics import (
    PASS_RATE,
    SCORE,
    Metric,
    are_scored_alike,
    has_scores,
    shared_scores,
)
from evalcore.analysis.pair_votes import PairVotes, Rater
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.preference import values_of
from evalcore.analysis.score_values import metric_values, score_values
from evalcore.datasets.dataset_votes import grades_are_scores
from evalcore.records.results import JUDGE
from evalcore.records.runs import Run
from evalcore.records.scoring import FileScore
from evalcore.records.text import quoted
from evalcore.store.queries import Measure

JUDGE_ALONE = "the judge alone"
"""The rater's name for a rubric's judge, when scorers also decide whether a case passes."""


def are_graded_alike(pairing: Pairing, metric: str | None) -> bool:
    """Return whether two runs can be compared on a metric, or on the default one for None."""
    return are_scored_alike(pairing.a, pairing.b, metric=metric)


def are_graded_differently(pairing: Pairing) -> bool:
    """Return whether something other than people graded a run, and not the other in the same way."""
    if pairing.is_one_run or are_graded_alike(pairing, PASS_RATE):
        return False
    return is_graded_automatically(pairing.a) or is_graded_automatically(pairing.b)


def is_graded_automatically(run: Run) -> bool:
    """Return whether a run has scores that are not people's own grades."""
    if grades_are_scores(run.dataset):
        return run.spec.scoring.has_own_grader
    return has_scores(run)


def first_passes(pairing: Pairing) -> PairedValues:
    """Return whether each first answer passes. All are missing if the runs are not graded alike."""
    if are_graded_alike(pairing, PASS_RATE):
        return score_values(pairing.uncorrected, PASS_RATE, first_repeat=True)
    missing = np.full(pairing.size, np.nan)
    return PairedValues.of_arrays(missing, missing, binary=True)


def automatic_preferences(votes: PairVotes) -> dict[str, PairedValues]:
    """Return, by name, the values that people's choices are held against. The first is the main one.

    That is the main pairwise judge, or else the rubric's judge, or else the runs' scores. Every
    other judge follows, even one that has only failed.
    """
    by_name = {}
    for name in dict.fromkeys([votes.main_judge, *votes.judges]):
        if name:
            by_name[name] = values_of(votes, Rater("judge", name))
    pairing = votes.pairing
    if not are_graded_alike(pairing, SCORE):
        return by_name
    scoring = pairing.a.spec.scoring
    if scoring.judge and JUDGE in scoring.deciding and JUDGE in shared_scores(pairing.a, pairing.b):
        name, metric = f"{scoring.judge.label} (by the rubric)", JUDGE
    elif scoring.main_file_score:
        name, metric = _title(scoring.main_file_score), SCORE
    else:
        name, metric = "the scores", SCORE
    by_name[name] = score_values(pairing.uncorrected, metric, first_repeat=True)
    return by_name | _file_scores(pairing, graded=True)


def automatic_passes(pairing: Pairing, passes: PairedValues) -> dict[str, PairedValues]:
    """Return, by name, what people's marks are held against. The first is `passes`, which decides."""
    scoring = pairing.a.spec.scoring
    main_name = "the scorers" if scoring.scorers else "the judge"
    if scoring.main_file_score:
        main_name = _title(scoring.main_file_score)
    by_name = {main_name: passes}
    if scoring.scorers and JUDGE in shared_scores(pairing.a, pairing.b):
        # Scorers beside the rubric's judge could hide its faults, so it is also checked alone.
        by_name[JUDGE_ALONE] = _values_alone(pairing, JUDGE, graded=False)
    return by_name | _file_scores(pairing, graded=False)


def _file_scores(pairing: Pairing, *, graded: bool) -> dict[str, PairedValues]:
    """Return each of the file's scores, except one that is all the grading and so is checked anyway."""
    if grades_are_scores(pairing.a.dataset):
        return {}  # They are what the grading is held against.
    scoring = pairing.a.spec.scoring
    shared = shared_scores(pairing.a, pairing.b)
    return {
        _title(score): _values_alone(pairing, score.name, graded=graded)
        for score in scoring.written_scores
        if score.name in shared and score != scoring.main_file_score
    }


def _title(score: FileScore) -> str:
    return f"the file's {quoted(score.column)}"


def _values_alone(pairing: Pairing, score: str, *, graded: bool) -> PairedValues:
    """Return one score of each first answer, or whether that score alone passes it."""
    in_a = Measure(graded=graded, scorers=(score,), first_repeat=True)
    in_b = replace(in_a, scorers=(shared_scores(pairing.a, pairing.b)[score],))
    return metric_values(pairing.uncorrected, Metric(score, in_a, in_b))
