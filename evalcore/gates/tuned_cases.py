"""Holding a run to a minimum without the help of the cases that its prompt was tuned on."""

from evalcore.analysis.tuned_cases import tuned_masks
from evalcore.records.gates import Condition
from evalcore.records.runs import Run
from evalcore.reports.sentences.tuned_cases import gate_tuning_text
from evalcore.store import Store
from evalcore.store.queries import Measure

_ROUNDING = 1e-9


def without_tuned_cases(store: Store, run: Run, condition: Condition, *, graded: bool) -> Condition:
    """Require a minimum pass rate, or a `graded` mean score, of the untuned cases too.

    A failure that was picked for tuning counts as 0. Leaving it out would leave the easier cases.
    """
    if run.spec.tuned_on is None or not condition.passed or not condition.limit:
        return condition
    stored = store.queries.values(run, Measure(graded=graded, missing_as_zero=True))
    tuned, failures = tuned_masks(run, stored["position"])
    if not tuned.any():
        return condition
    value = None
    if tuned.sum() < run.cases:
        counted_cases = run.cases - int((tuned & ~failures).sum())
        value = float(stored["value"][~tuned].sum()) / counted_cases
    met = value is not None and value >= condition.limit - _ROUNDING
    text = gate_tuning_text(run, value, int(tuned.sum()), int(failures.sum()), met=met)
    return condition.replace(
        passed=met, value=condition.value if met else value, text=f"{condition.text} {text}"
    )
