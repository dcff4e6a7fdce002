"""What changed between two runs of a trend, in the model or in how it was measured."""

from evalcore.analysis.metrics import (
    OVERALL_METRICS,
    PREFERENCE_METRIC,
    file_score_of,
)
from evalcore.analysis.model_differences import changed_parts
from evalcore.records.results import JUDGE
from evalcore.records.runs import Run


def setup_of(run: Run, metric: str) -> dict[str, object]:
    """Return, for each part of how a run was measured, a value that changes when that part does."""
    if metric == PREFERENCE_METRIC:  # Votes are about the answers, however those were scored.
        return {"dataset": run.dataset.cases_fingerprint}
    scoring = run.spec.scoring
    scorers = [scoring.fingerprints[spec.name] for spec in scoring.scorers]
    if file_score := file_score_of(run, metric):
        file_scores = [file_score.fingerprint]
    else:
        file_scores = [scoring.deciding[spec.name] for spec in scoring.file_scores if spec.decides]
    return {
        "dataset": run.dataset.cases_fingerprint,
        "sample": run.spec.limit,
        "scorers": (scorers, scoring.threshold),
        "the file's score or its scale": file_scores,
        "rubric": (scoring.rubric_fingerprint, scoring.judge_sample),
        "judge": scoring.judge_fingerprint,
    }


def setup_changes(before: Run, run: Run, metric: str) -> tuple[str, ...]:
    """Name the parts of how the answers were measured that differ between two runs."""
    old, new = setup_of(before, metric), setup_of(run, metric)
    return tuple(part for part in new if new[part] != old[part])


def all_changes(before: Run, run: Run, metric: str) -> tuple[str, ...]:
    """Name those parts, and for two runs of one model also the settings that differ."""
    changes = setup_changes(before, run, metric)
    if before.spec.model.family != run.spec.model.family:
        return changes  # Another model is expected to have other settings.
    return changes + changed_parts(before.spec.model, run.spec.model)


def metric_fingerprint(run: Run, metric: str) -> str | None:
    """Return a text that is equal for two runs that measure a metric in the same way."""
    scoring = run.spec.scoring
    if file_score := file_score_of(run, metric):
        return file_score.fingerprint
    if metric in OVERALL_METRICS:
        return scoring.fingerprint
    if metric.startswith(f"{JUDGE}."):
        return scoring.fingerprints.get(JUDGE)
    return scoring.fingerprints.get(metric)
