"""Ranking several runs on the cases that all of them have a score for."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, compress, takewhile

import numpy as np

from evalcore.analysis.metrics import PASS_RATE, metric_title, overlap_scorers, resolve_metric
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.preferences import PairVotes
from evalcore.analysis.raters import ModelRating, ratings
from evalcore.records.base import Interval, Record
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.records.text import count, percent
from evalcore.records.votes import Vote
from evalcore.reports.sentences.comparisons import RESCORED, cases_text, left_out_of, overlap_text
from evalcore.stats.intervals import ALPHA, Floats, Ints, holm, mean_interval, paired, sums_of
from evalcore.stats.questions import coarsest
from evalcore.store import Store


class Standing(Record):
    """One run on a leaderboard."""

    run_id: str
    model: str
    value: float
    ci: Interval | None
    ranks: tuple[int, int]
    """The best and worst rank that the clear differences leave open."""
    cost_per_1000_usd: float | None
    left_out: str
    """The errors and unscored results that its value leaves out, if they are many."""


class HeadToHead(Record):
    """B − A. It is `clear` after correcting for the number of pairs."""

    a: str
    b: str
    difference: float
    clear: bool


class Leaderboard(Record):
    """Best first."""

    metric: str
    cases: int
    distinct_questions: int
    overlap_scorers: tuple[str, ...]
    left_out: int
    """Cases that only some of the runs have a score for."""
    lacking: tuple[str, ...]
    """The runs that lack some of those."""
    standings: tuple[Standing, ...]
    head_to_head: tuple[HeadToHead, ...]
    ratings: tuple[ModelRating, ...]
    notes: tuple[str, ...]

    @property
    def verdict(self) -> str:
        """Who leads, if anyone clearly does."""
        top, leaders = self.standings[0], [s.model for s in self.standings if s.ranks[0] == 1]
        on = (
            f"on {metric_title(self.metric)} over {cases_text(self.cases, self.distinct_questions)}"
        )
        text = (
            f"{top.model} is clearly the best {on}, with {percent(top.value)}."
            if top.ranks == (1, 1)
            else f"No model is clearly the best {on}: first place is open to {', '.join(leaders)}."
        )
        if self.left_out:
            text += (
                f" That leaves out {count(self.left_out, 'case')} with no score from "
                f"{' or '.join(self.lacking)}."
            )
        for standing in self.standings:
            if standing.left_out:
                text += f" It leaves out {standing.left_out} of {standing.model}."
        if self.overlap_scorers:
            text += f" Note that {overlap_text(self.overlap_scorers)}."
        return text


def contenders(runs: Sequence[Run], dataset_id: int) -> list[Run]:
    """Of runs given newest first, each model's latest under one way of scoring.

    That is the latest way in which two models were scored, on this version of the dataset if any.
    Runs that did not finish would shrink the cases for all, so they stand in only for lack of others.
    """
    field = _latest_field([run for run in runs if run.status == "completed"], dataset_id)
    return field if len(field) > 1 else _latest_field(runs, dataset_id)


def _latest_field(runs: Sequence[Run], dataset_id: int) -> list[Run]:
    groups: dict[object, dict[str, Run]] = {}
    for run in runs:
        groups.setdefault(run.spec.scoring.fingerprint, {}).setdefault(run.model, run)
    fields = [list(group.values()) for group in groups.values()]
    return max(
        fields,
        key=lambda f: (len(f) > 1, any(run.dataset.id == dataset_id for run in f)),
        default=[],
    )


def leaderboard(store: Store, runs: Sequence[Run], metric_name: str = PASS_RATE) -> Leaderboard:
    """Rank runs that were scored alike."""
    if len(runs) < 2:
        raise EvalcoreError("A leaderboard needs at least two runs.")
    for run in runs:
        if run.spec.scoring.fingerprint != runs[0].spec.scoring.fingerprint:
            raise EvalcoreError(
                f"Runs {runs[0].id} and {run.id} were scored differently, so they cannot be ranked."
            )
        if run.spec.stop_early_seed:
            raise EvalcoreError(
                f"Run {run.id} could stop early, so it can only be compared with one other."
            )
    models = [run.model for run in runs]
    names = [f"{r.model} (run {r.id})" if models.count(r.model) > 1 else r.model for r in runs]
    values = np.full((len(runs), runs[0].dataset.size), np.nan)
    binary, groupings = True, []
    for at, run in enumerate(runs):
        pairing = Pairing(store, runs[0], run)
        metric, _ = resolve_metric(runs[0], run, metric_name)
        binary &= metric.is_binary(runs[0], run)
        values[at, pairing.in_a] = pairing.values(metric)[1]
        if pairing.questions is not None:
            numbers = -1 - np.arange(runs[0].dataset.size)  # For cases that this run lacks.
            numbers[pairing.in_a] = pairing.questions
            groupings.append(numbers)
    unscored = np.isnan(values)
    gaps = unscored & ~unscored.all(axis=0)
    shared = ~unscored.any(axis=0)
    values, questions = values[:, shared], coarsest(*(numbers[shared] for numbers in groupings))
    distinct = values.shape[1] if questions is None else len(np.unique(questions))
    if distinct < 2:
        raise EvalcoreError("These runs have too few scored cases in common to be ranked.")
    meetings = list(combinations(range(len(runs)), 2))
    estimates = [
        paired(values[b] - values[a], binary=binary, questions=questions) for a, b in meetings
    ]
    duels = [
        HeadToHead(a=names[a], b=names[b], difference=found.value, clear=p < ALPHA)
        for (a, b), found, p in zip(
            meetings,
            estimates,
            holm([1.0 if e.p_value is None else e.p_value for e in estimates]),
            strict=True,
        )
    ]
    standings = [
        _standing(*each, duels, len(runs), binary, questions)
        for each in zip(runs, names, values, strict=True)
    ]
    rated, notes = _ratings(store, runs, names)
    notes += [RESCORED.format(run.id) for run in runs if run.rescored_as]
    return Leaderboard(
        metric=metric.name,
        cases=values.shape[1],
        distinct_questions=distinct,
        overlap_scorers=overlap_scorers(runs[0], metric.a),
        left_out=int(gaps.any(axis=0).sum()),
        lacking=tuple(compress(names, gaps.any(axis=1))),
        standings=tuple(sorted(standings, key=lambda standing: -standing.value)),
        head_to_head=tuple(duels),
        ratings=tuple(rated),
        notes=tuple(notes),
    )


def _standing(
    run: Run,
    name: str,
    values: Floats,
    duels: list[HeadToHead],
    size: int,
    binary: bool,
    questions: Ints | None,
) -> Standing:
    leads = [
        d.difference * (1 if d.b == name else -1) for d in duels if d.clear and name in (d.a, d.b)
    ]
    return Standing(
        run_id=run.id,
        model=name,
        value=float(values.mean()),
        ci=mean_interval(*sums_of(values, questions), binary=binary),
        ranks=(1 + sum(lead < 0 for lead in leads), size - sum(lead > 0 for lead in leads)),
        cost_per_1000_usd=run.totals.cost_per_1000_usd,
        left_out=left_out_of(run),
    )


def _ratings(
    store: Store, runs: Sequence[Run], names: list[str]
) -> tuple[list[ModelRating], list[str]]:
    """Ratings by all people together, and by each judge, from the random start of each queue."""
    by_rater: dict[str, list[Vote]] = {}
    voted = {
        id_: bool(store.votes.on_inputs_of(run))
        for id_, run in {r.dataset.id: r for r in runs}.items()
    }
    for (a, name_a), (b, name_b) in combinations(zip(runs, names, strict=True), 2):
        if not voted[a.dataset.id]:
            continue
        pairing = Pairing(store, a, b)
        votes = PairVotes(pairing)
        people = {place for own in votes.people.values() for place in own}
        for rater, own in (
            *(("people", own) for own in votes.people.values()),
            *votes.judges.items(),
        ):
            drawn = takewhile(
                (people if rater == "people" else own).__contains__, pairing.differing
            )
            cast = [replace(own[p], model_a=name_a, model_b=name_b) for p in drawn if p in own]
            by_rater.setdefault(rater, []).extend(cast)
    found = {rater: ratings(rater, cast) for rater, cast in by_rater.items()}
    notes = [
        f"No ratings by {r}: some models never meet in their votes."
        for r, x in found.items()
        if x is None
    ]
    return [rating for rated in found.values() for rating in rated or ()], notes
