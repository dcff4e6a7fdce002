"""Choosing the runs of a leaderboard, and finding the models that it leaves out."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from evalcore.analysis.metrics import PREFERENCE_METRIC, default_metric, has_scores, is_retrieval
from evalcore.datasets.dataset_votes import has_choices
from evalcore.records.jobs import CUT_SHORT
from evalcore.records.runs import Run

AbsenceReason = Literal[
    "not chosen",
    "scored differently",
    "unfinished",
    "could stop early",
    "sample",
    "no scores",
    "no answers",
]


class Absence(NamedTuple):
    """A model that ran on the dataset but is not on the leaderboard, and why."""

    model: str
    reason: AbsenceReason


class Entrants(NamedTuple):
    """The runs on a dataset, as a leaderboard sees them.

    Attributes:
        on_dataset: All of them, with the newest answers first.
        scored: Those that can be ranked by scores.
        is_by_votes: Whether the leaderboard is on preference.
        offered: Those that it can rank.
        latest: Those that it ranks by default.
    """

    on_dataset: list[Run]
    scored: list[Run]
    is_by_votes: bool
    offered: list[Run]
    latest: list[Run]


def entrants(
    on_dataset: list[Run], dataset_id: int, metric: str | None, named: Sequence[Run]
) -> Entrants:
    """Decide whether to rank by scores or by votes, and which runs. `on_dataset` must be newest first."""
    scored = [run for run in on_dataset if can_be_ranked(run)]
    is_by_votes = len(scored) < 2 or (metric or default_metric(named)) == PREFERENCE_METRIC
    if is_by_votes:
        offered = [run for run in on_dataset if can_be_voted_on(run)]
        latest = vote_contenders(offered, dataset_id)
    else:
        offered, latest = scored, contenders(scored, dataset_id)
    return Entrants(
        on_dataset=on_dataset,
        scored=scored,
        is_by_votes=is_by_votes,
        offered=offered,
        latest=latest,
    )


def can_be_ranked(run: Run) -> bool:
    """Return whether a run has ended with some scores, and was not allowed to stop early."""
    has_figures = run.totals.passes.n > 0 or (not has_scores(run) and is_retrieval(None, [run]))
    return has_figures and not run.live and not run.spec.stop_early_seed


def contenders(runs: Sequence[Run], dataset_id: int) -> list[Run]:
    """Choose the runs to rank by default: each model's latest, under one way of scoring.

    `runs` must be newest first. The way of scoring is the latest that two models share. Runs on this
    version of the dataset go before those on others. A run that is unfinished or on a sample would
    shrink the cases for all, so such runs are chosen only when there are not two others.
    """
    runs = sorted(runs, key=lambda run: (run.dataset.id != dataset_id, bool(run.spec.limit)))
    completed = [run for run in runs if run.status == "completed"]
    whole = [run for run in runs if not run.spec.limit]
    completed_whole = [run for run in completed if not run.spec.limit]
    for candidates in (completed_whole, whole, completed):
        chosen = _latest_scored_alike(candidates)
        if len(chosen) > 1:
            return chosen
    return _latest_scored_alike(runs)


def _latest_scored_alike(runs: Sequence[Run]) -> list[Run]:
    by_scoring: dict[str, dict[str, Run]] = defaultdict(dict)
    for run in runs:
        latest_by_model = by_scoring[run.spec.scoring.fingerprint]
        latest_by_model.setdefault(run.model, run)
    groups = [list(latest_by_model.values()) for latest_by_model in by_scoring.values()]
    return max(groups, key=lambda group: len(group) > 1, default=[])


def absences(runs: Sequence[Run], ranked: Sequence[Run]) -> list[Absence]:
    """Return each model of `runs` that has none among the `ranked`."""
    ranked_models = {run.model for run in ranked}
    scoring = ranked[0].spec.scoring.fingerprint
    by_model: dict[str, list[Run]] = defaultdict(list)
    for run in runs:
        if run.model not in ranked_models:
            by_model[run.model].append(run)
    return [Absence(model, _reason(own_runs, scoring)) for model, own_runs in by_model.items()]


def _reason(runs: Sequence[Run], scoring: str) -> AbsenceReason:
    """Return what keeps out the one of a model's runs that comes closest to being ranked."""
    rankable = [run for run in runs if can_be_ranked(run)]
    alike = [run for run in rankable if run.spec.scoring.fingerprint == scoring]
    if alike and all(run.spec.limit for run in alike):
        return "sample"
    if any(run.status == "completed" and not run.spec.limit for run in alike):
        return "not chosen"
    if alike or any(run.live for run in runs):
        return "unfinished"
    if rankable:
        return "scored differently"
    if any(run.spec.stop_early_seed for run in runs):
        return "could stop early"
    return "no scores"


def can_be_voted_on(run: Run) -> bool:
    """Return whether a run has ended with some answers, or with a file's choices about them."""
    has_answers = run.totals.results > run.totals.errors
    return has_answers and not run.live and (run.has_text or has_choices(run.dataset))


def vote_contenders(runs: Sequence[Run], dataset_id: int) -> list[Run]:
    """Choose the runs to rank by votes: each model's latest. `runs` must be newest first.

    Runs on this version of the dataset go before others, finished runs before unfinished ones, and
    whole runs before samples.
    """
    latest: dict[str, Run] = {}
    for run in sorted(
        runs,
        key=lambda run: (
            run.dataset.id != dataset_id,
            run.status in CUT_SHORT,
            bool(run.spec.limit),
        ),
    ):
        latest.setdefault(run.model, run)
    return sorted(latest.values(), key=lambda run: int(run.id))


def vote_absences(runs: Sequence[Run], ranked: Sequence[Run]) -> list[Absence]:
    """Return each model of `runs` that has none among those `ranked` by votes."""
    ranked_models = {run.model for run in ranked}
    available = {run.model for run in runs if can_be_voted_on(run)}
    return [
        Absence(model, "not chosen" if model in available else "no answers")
        for model in dict.fromkeys(run.model for run in runs)
        if model not in ranked_models
    ]
