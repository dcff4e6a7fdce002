"""The judge's verdicts that still hold when a run's answers are scored on another dataset version."""

from collections.abc import Sequence
from dataclasses import replace

from evalcore.records.datasets import Dataset
from evalcore.records.results import Answer, Result, Score
from evalcore.records.runs import RunSpec
from evalcore.store import Store
from evalcore.store.counterparts import counterparts


def unchanged_results(
    store: Store, spec: RunSpec, dataset: Dataset, positions: Sequence[int]
) -> dict[int, list[Result]]:
    """By position in `dataset`, the results of the run `spec.verdicts_from` on unchanged cases."""
    source = store.runs.find(spec.verdicts_from) if spec.verdicts_from else None
    if source is None or _judging(source.spec) != _judging(spec):
        return {}
    old_positions = counterparts(store.database, dataset, positions, source.dataset)
    new_cases = store.datasets.at(dataset, list(old_positions))
    old_cases = store.datasets.at(source.dataset, list(old_positions.values()))
    results = store.results.at(source.uncorrected, list(old_positions.values()))
    return {
        new.position: results[old.position]
        for new, old in zip(new_cases, old_cases, strict=True)
        if old.position in results and replace(old, position=new.position) == new
    }


def _judging(spec: RunSpec) -> object:
    """All that decides which answers a judge is asked about, and what it is asked."""
    scoring = spec.scoring
    return scoring.fingerprints, scoring.judge_fingerprint, scoring.rubric_fingerprint


def verdicts_on(answer: Answer, stored: Result | None) -> dict[str, Score]:
    """The scores that a judge gave a stored result, if that has this very answer."""
    if stored is None or stored.answer.output != answer.output:
        return {}
    if stored.answer.columns != answer.columns:
        return {}
    return {name: score for name, score in stored.scores.items() if score.source == "judge"}


def positions_to_judge(
    store: Store, spec: RunSpec, dataset: Dataset, among: Sequence[int]
) -> list[int]:
    """Those of some positions whose cases have changed, or for which the judge gave no verdict."""
    positions = []
    for chunk in store.datasets.chunks(dataset, among):
        unchanged = unchanged_results(store, spec, dataset, chunk)
        for position in chunk:
            if position not in unchanged or any(map(_lacks_verdict, unchanged[position])):
                positions.append(position)
    return positions


def _lacks_verdict(result: Result) -> bool:
    return any(score.score is None and score.source == "judge" for score in result.scores.values())
