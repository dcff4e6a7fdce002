"""The form that turns a run into a stage of a gate."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal

import streamlit as st

from evalcore.analysis.contenders import can_be_voted_on
from evalcore.analysis.metrics import (
    PREFERENCE_METRIC,
    default_metric,
    has_scores,
    metric_title,
    scale_of,
)
from evalcore.analysis.rater_values import win_rate
from evalcore.analysis.summaries import untuned_rates
from evalcore.records.runs import Run
from evalcore.records.scales import Scale
from evalcore.records.text import percent
from pages.common import address, drafts, pickers
from pages.common.draft_text import DraftText
from pages.common.navigation import link
from pages.common.shell import done, explained, workspace
from pages.parts.compare import options
from pages.parts.gates import preference_fields

_DRAFT = "stage form"
_USUAL_MARGIN = 0.05


def show_stage_form(gate: DraftText) -> None:
    """Draw the form, whose button adds a stage to the gate's text."""
    runs = {
        run.id: run
        for run in workspace().runs.all()
        if not run.live and (has_scores(run) or can_be_voted_on(run))
    }
    if not runs:
        st.info(
            "A stage repeats a run, so make one first. You can also paste a gate file below.",
            icon=":material/lightbulb:",
        )
        link("run", "Start a run")
        return
    with st.container(border=True):
        _stage_form(runs, gate)


def _stage_form(runs: Mapping[str, Run], gate: DraftText) -> None:
    left, middle, right = st.columns([4, 2, 1.4])
    run_ids = list(runs)
    _propose_last_compared(runs)
    with left:
        run_id = address.choice(
            "Repeat this run's dataset, model and scoring",
            "run",
            run_ids,
            default=run_ids[0],
            show=lambda run_id: pickers.run_label(runs[run_id]),
            clears=["baseline", "metric", "cluster_by", "rater"],
        )
    run = runs[run_id]
    with middle:
        name = _kept(st.text_input, "Stage name", run.dataset.name, of_run=run.id)
    with right:
        limit = _choose_limit(run)
    bounds_place = st.container(horizontal=True)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        conditions = _choose_baseline(run, runs)
        if _kept(st.checkbox, "No prompt injection", default=False):
            conditions["check_injection"] = True
    is_preference = conditions.get("metric") == PREFERENCE_METRIC
    with bounds_place:
        # On preference, the stage's judge grades nothing, so only other scorers give scores.
        has_rules = not run.spec.scoring.replace(judge=None, rubric=None).is_empty
        if has_rules or (has_scores(run) and not is_preference):
            has_baseline = "baseline" in conditions
            conditions = _choose_score_bounds(run, has_baseline=has_baseline) | conditions
        elif run.retrieval and "baseline" not in conditions:
            conditions |= _choose_retrieval_bound(run)
        conditions |= _choose_speed_and_cost()
    voters = None
    is_complete = has_scores(run) or "metric" in conditions
    if is_preference:
        with explained():
            voters = preference_fields.choose(runs[conditions["baseline"]], run)
        is_complete = voters is not None
        conditions |= voters.keys if voters else {}
        _explain_margin(conditions["margin"], is_complete=is_complete)
    elif not is_complete:
        st.caption("This run has no scores, so choose the run that it must not be worse than.")
    # Without a key, the button would lose its next click when it changes its colour.
    kind: Literal["primary", "secondary"] = "secondary" if gate.text else "primary"
    if st.button(
        "Add the stage", key="add stage", icon=":material/add:", type=kind, disabled=not is_complete
    ):
        with explained():
            judging = voters.judging if voters else None
            sized = run.replace(spec=run.spec.replace(limit=limit))
            text = workspace().gates.with_stage(gate.text, name, sized, conditions, judging)
            message = (
                "The gate has this stage already." if text == gate.text else "Added the stage."
            )
            gate.set(text)
            done(message)


def _propose_last_compared(runs: Mapping[str, Run]) -> None:
    """On arrival without a run, start from the two that Compare showed last."""
    if address.was_drawn("run") or "run" in st.query_params:
        return
    a, b = st.session_state.get("last compared", ("", ""))
    if a in runs and b in runs and runs[a].dataset.name == runs[b].dataset.name:
        address.pin(run=b, baseline=a)


def _explain_margin(margin: float | None, *, is_complete: bool) -> None:
    least = win_rate(-(_USUAL_MARGIN if margin is None else margin))
    text = (
        f"The stage passes if its win rate against the baseline is clearly above {percent(least)}."
    )
    st.caption(text if is_complete else f"{text} Choose whose votes decide that.")


def _kept(
    widget: Callable[..., Any], label: str, default: object, of_run: str = "", **settings: Any
) -> Any:
    """Draw a field whose value survives a reload. With `of_run`, each run has its own value."""
    key = f"{_DRAFT} {label} {of_run}"
    changed = dict(drafts.get(_DRAFT) or {})
    st.session_state.setdefault(key, changed.pop(key, default))
    value = widget(label, key=key, **settings)
    if value != default:
        changed[key] = value
    drafts.keep(_DRAFT, changed)
    return value


def _choose_limit(run: Run) -> int | None:
    """Draw the size of the stage's random sample. It starts as the run's, and empty means all."""
    field = partial(
        st.number_input,
        value=None,
        min_value=1,
        placeholder="All",
        help="Fewer than all are a random sample, which is the same each time. The conditions are "
        "then about that sample.",
    )
    limit: int | None = _kept(field, "Cases to run", run.spec.limit, of_run=run.id)
    return limit


def _choose_score_bounds(run: Run, *, has_baseline: bool) -> dict[str, Any]:
    """Draw the bounds on a stage's scores. The least pass rate starts 5 points below the run's."""
    number = partial(st.number_input, value=None, placeholder="Any")
    percentage = partial(number, min_value=0, max_value=100)
    suggested = max(0, int(100 * _pass_rate_held_to(run)) - 5)
    rating = _rating_scale(scale_of(run, default_metric([run])))
    pass_rate = _kept(
        percentage, "Least pass rate (%)", None if rating else suggested, of_run=run.id
    )
    mean: dict[str, Any]
    main = run.spec.scoring.main_file_score
    # A stage has one metric, and with a baseline that is the one on which the two are compared.
    offers_retrieval = run.retrieval is not None and not has_baseline
    if rating and not (offers_retrieval and main and main.retrieval):
        mean = _choose_mean(run, rating)
    elif rating:
        mean = {}
    else:
        mean_score = _kept(percentage, "Least mean score (%)", default=None)
        mean = {"min_mean_score": _as_fraction(mean_score)}
    if offers_retrieval and not mean.keys() & {"min_mean", "max_mean"}:
        mean |= _choose_retrieval_bound(run)
    return {"min_pass_rate": _as_fraction(pass_rate), **mean}


def _pass_rate_held_to(run: Run) -> float:
    """The run's pass rate as a gate counts it, which gives no credit for tuned cases."""
    rate = run.totals.passes.mean or 0
    untuned = untuned_rates(run)
    if untuned is None or untuned.cautious_pass_rate is None:
        return rate
    return min(rate, untuned.cautious_pass_rate)


def _choose_retrieval_bound(run: Run) -> dict[str, Any]:
    """Draw the least hit rate, recall or MRR. It starts empty, unless retrieval alone grades the run."""
    names = [spec.name for spec in run.spec.scoring.retrieval_scores]
    choice = partial(st.selectbox, options=names, format_func=metric_title)
    metric = _kept(choice, "Retrieval figure", names[0])
    suggested = None
    if not run.spec.scoring.has_own_grader and (totals := run.totals.scorers.get(metric)):
        suggested = round(max(0.0, (totals.scores.mean or 0) - _USUAL_MARGIN), 2)
    field = partial(st.number_input, value=None, placeholder="Any", min_value=0.0, max_value=1.0)
    least = _kept(field, f"Least {metric_title(metric)} (0 to 1)", suggested, of_run=run.id)
    return {} if least is None else {"metric": metric, "min_mean": round(least, 6)}


def _choose_speed_and_cost() -> dict[str, Any]:
    number = partial(st.number_input, value=None, placeholder="Any")
    latency = _kept(number, "Most P95 latency (ms)", default=None, min_value=0)
    cost = _kept(number, "Most cost (dollars)", default=None, min_value=0.0)
    return {"max_p95_latency_ms": latency, "max_cost_usd": cost}


def _rating_scale(scale: Scale | None) -> Scale | None:
    """Return the scale of a file's score, unless it only passes and fails and so reads as a rate."""
    return scale if scale and not scale.has_two_values else None


def _choose_mean(run: Run, scale: Scale) -> dict[str, float | None]:
    """Draw the bound on the mean of a file's score. It starts a twentieth of the scale worse."""
    condition, word = ("max_mean", "Highest") if scale.lower_is_better else ("min_mean", "Least")
    suggested = scale.value_of(max(0.0, (run.totals.scores.mean or 0) - _USUAL_MARGIN))
    label = f"{word} mean ({scale.low:g} to {scale.high:g})"
    return {condition: _in_units(label, suggested, scale.low, scale.high, run)}


def _in_units(label: str, default: float, low: float, high: float, run: Run) -> float | None:
    """Draw a field for a number on the scale of a file's score."""
    field = partial(st.number_input, value=None, placeholder="Any", format="%g")
    limits = {"min_value": float(low), "max_value": float(high), "step": 0.1 if high > 1 else 0.01}
    value: float | None = _kept(field, label, round(default, 2), of_run=run.id, **limits)
    return None if value is None else round(value, 6)


def _as_fraction(percentage: int | None) -> float | None:
    return None if percentage is None else percentage / 100


def _choose_baseline(run: Run, runs: Mapping[str, Run]) -> dict[str, Any]:
    candidates = [other.id for other in runs.values() if other.dataset.name == run.dataset.name]
    baseline = address.choice(
        "Not worse than",
        "baseline",
        candidates,
        default=None,
        show=lambda run_id: pickers.run_label(runs[run_id]),
        placeholder="No baseline",
        clears=["rater"],
    )
    margin_place = st.container(width=200)
    if not baseline:
        with margin_place:
            _choose_margin(disabled=True)
        return {}
    conditions: dict[str, Any] = {"baseline": baseline}
    metric = default = default_metric([runs[baseline], run])
    cluster_by = None
    with explained():
        metric, cluster_by = options.choose(runs[baseline], run, warn_in=st.container())
    with margin_place:
        if scale := _rating_scale(scale_of(run, metric)):
            span = scale.high - scale.low
            conditions["max_drop"] = _in_units("By more than", _USUAL_MARGIN * span, 0, span, run)
        else:
            conditions["margin"] = _as_fraction(_choose_margin(disabled=False))
    is_implied = metric == default and metric != PREFERENCE_METRIC and has_scores(run)
    return conditions | {"metric": None if is_implied else metric, "cluster_by": cluster_by}


def _choose_margin(*, disabled: bool) -> int | None:
    label = "By more than (points)"
    points: int | None = _kept(
        st.number_input, label, default=5, min_value=0, max_value=100, disabled=disabled
    )
    return points
