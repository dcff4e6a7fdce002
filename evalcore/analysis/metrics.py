"""What two runs can be compared on."""

from dataclasses import dataclass, replace

from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.results import JUDGE
from evalcore.records.runs import Run
from evalcore.records.text import find_name, listing
from evalcore.scorers.registry import SCORERS
from evalcore.store.queries import Measure

PASS_RATE = "pass_rate"
SCORE = "score"


@dataclass(frozen=True)
class Metric:
    """A measure that means the same in both runs, although they may name its scorers apart."""

    name: str
    a: Measure
    b: Measure

    def as_reviewed(self) -> "Metric":
        """The same, on the first of each case's repeats."""
        return Metric(self.name, *(replace(side, first_repeat=True) for side in (self.a, self.b)))

    def is_binary(self, a: Run, b: Run) -> bool:
        """Whether both runs' results are only ever 0 or 1, which calls for the heavier padding."""
        return is_binary(a, self.a) and is_binary(b, self.b)


def is_binary(run: Run, measure: Measure) -> bool:
    """Whether a run's results are only ever 0 or 1. Their mean over repeats need not be."""
    scorers = run.totals.scorers
    parts = [scorers[name].scores for name in measure.scorers if name in scorers]
    return not measure.graded or all(part.binary for part in parts or [run.totals.scores])


def overlap_scorers(run: Run, measure: Measure) -> tuple[str, ...]:
    """The scorers behind a measure that count shared words, and so cannot see meaning."""
    return tuple(
        spec.name
        for spec in run.spec.scoring.scorers
        if spec.kind in SCORERS
        and SCORERS[spec.kind].counts_overlap
        and (spec.name in measure.scorers or not measure.scorers)
    )


def metric_title(name: str) -> str:
    """A metric in plain words."""
    plain = {PASS_RATE: "pass rate", SCORE: "mean score"}
    return plain.get(name) or f"{name.removeprefix(JUDGE + '.')} score"


def shared_scores(a: Run, b: Run) -> dict[str, str]:
    """For each scorer and criterion of `a` that `b` measures alike, its name in `b`."""
    theirs = {mark: name for name, mark in b.spec.scoring.fingerprints.items()}
    shared = {
        name: theirs[mark] for name, mark in a.spec.scoring.fingerprints.items() if mark in theirs
    }
    criteria = [
        name for name in a.totals.scorers if name.startswith(f"{JUDGE}.") and JUDGE in shared
    ]
    return shared | {name: name for name in criteria}


def _require_one_judge(a: Run, b: Run) -> None:
    """Refuse runs in which different judges decided what the same rule could not tell."""
    judges = {
        (scoring.judge_fingerprint, scoring.rubric_fingerprint)
        for scoring in (a.spec.scoring, b.spec.scoring)
        if scoring.judge_unscored
    }
    if len(judges) > 1:
        raise EvalcoreError(
            f"Runs {a.id} and {b.id} cannot be compared: different judges or rubrics decided their "
            "unscored cases. Have the same judge decide both."
        )


def resolve_metric(a: Run, b: Run, written: str) -> tuple[Metric, list[str]]:
    """The metric of that name, and notes on what had to be left out of it."""
    _require_one_judge(a, b)
    shared = shared_scores(a, b)
    overall = find_name(written, [PASS_RATE, SCORE])
    if overall is None:
        name = find_name(written, shared) or find_name(f"{JUDGE}.{written}", shared)
        if name is None:
            raise EvalcoreError(
                f"The two runs do not both measure “{written}” in the same way. They can be "
                f"compared on {listing([PASS_RATE, SCORE, *shared])}."
            )
        return Metric(name, Measure(True, (name,)), Measure(True, (shared[name],))), []
    one, other, graded = a.spec.scoring, b.spec.scoring, overall == SCORE
    if one.fingerprint == other.fingerprint:
        return Metric(overall, Measure(graded), Measure(graded)), []
    common = {n: shared[n] for n in one.deciding if shared.get(n) in other.deciding}
    common = common or {n: shared[n] for n in one.fingerprints if n in shared}
    if not common:
        raise EvalcoreError(
            f"Runs {a.id} and {b.id} cannot be compared: they share no scorer with the same "
            f"settings, rubric and judge. Score one again like the other ({Hint.RESCORE}), which "
            "generates nothing."
        )
    left_out = {*one.deciding} - {*common} | {*other.deciding} - {*common.values()}
    note = "The runs were scored differently, so here a case passes when "
    note += f"{listing(common)} {'passes' if len(common) == 1 else 'all pass'}."
    note += f" Left out: {listing(sorted(left_out))}." if left_out else ""
    note += (
        " Their thresholds do not apply."
        if (one.threshold, other.threshold) != (None, None)
        else ""
    )
    return Metric(overall, Measure(graded, (*common,)), Measure(graded, (*common.values(),))), [
        note
    ]
