"""Sentences about the cases that a prompt was tuned on, and the figures without them."""

from collections.abc import Sequence
from typing import NamedTuple

from evalcore.analysis.comparison_records import Comparison, TuningEffect
from evalcore.analysis.leaderboard_records import Leaderboard
from evalcore.analysis.summaries import untuned_rates
from evalcore.records.runs import Run
from evalcore.records.text import count, percent, percent_range, with_and
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.gaps import gap_text, stated_win_rate

FEW_UNTUNED = 30
"""A run with fewer untuned cases than this gets a warning before it starts."""
_NEW_CASES_ADVICE = "Add new cases to the dataset to test it."


class UntunedSupply(NamedTuple):
    """How many cases could test a planned run's prompt.

    Attributes:
        cases: The number of cases in the run.
        untuned: How many of them its prompt was not tuned on.
        in_dataset: How many such cases the whole dataset has.
        enough: The smallest sample that holds `FEW_UNTUNED` of those, if any does.
    """

    cases: int
    untuned: int
    in_dataset: int
    enough: int | None


def few_untuned_note(models: Sequence[str], supply: UntunedSupply) -> str:
    """Warn that few of a planned run's cases can test its prompt, and say what would help."""
    who = with_and(models)
    finding = (
        f"The playground has tried every case of this run, so {who} cannot be shown to be better."
    )
    if supply.untuned:
        finding = (
            f"The playground has tried all but {supply.untuned:,} of this run's "
            f"{count(supply.cases, 'case')}, and a win for {who} must rest on those."
        )
    if supply.enough:
        return f"{finding} Run at least {supply.enough:,} cases to get {FEW_UNTUNED} untried ones."
    if supply.in_dataset > supply.untuned:
        return f"{finding} Run the whole dataset, which has {count(supply.in_dataset, 'untried case')}."
    return f"{finding} Add new cases to the dataset for a fair test."


def tuning_text(effect: TuningEffect, model_a: str, model_b: str, *, of_gate: bool = False) -> str:
    """Say briefly what the tuned cases mean for a verdict, or what to do about them."""
    gap = effect.without
    if gap is None or gap.ci is None:
        remedy = remedy_text(effect, of_gate=of_gate)
        left = "no case is" if gap is None else "too few are"
        return f"Without {_tuned(effect, model_a, model_b)}, {left} left. {remedy}"
    if effect.unproven_winner:
        leader = model_a if effect.unproven_winner == "a" else model_b
        cases = effect.cases_a if effect.unproven_winner == "a" else effect.cases_b
        return f"The lead of {leader} may be due only to the tuning on {count(cases, 'case')}."
    if effect.failures:  # The figure over the other cases would mislead.
        return f"That allows for {_tuned(effect, model_a, model_b)}."
    if votes := effect.votes_without:
        a_wins = gap.ci[1] < 0 and not of_gate
        model, rate, _ = stated_win_rate(votes, model_a, model_b, "a" if a_wins else None)
        figure = f"{model} has a win rate of {percent(rate)}"
    elif gap.difference == 0:
        figure = "the two are level"
    else:
        write = Notation(gap.units)
        leader = model_b if gap.difference > 0 else model_a
        figure = f"{leader} is ahead by {write.size(gap.difference)}{write.points}"
    return f"Without the {count(effect.cases, 'case')} used for tuning, {figure}."


def remedy_text(effect: TuningEffect, *, of_gate: bool = False) -> str:
    """Say how to get a verdict, where too few of the compared cases are untuned."""
    action = "Give the stage and its baseline" if of_gate else "Extend the runs to"
    return _remedy(
        effect.untuned_in_dataset, f"{action} more cases" if effect.needs_extending else None
    )


def _remedy(untuned_in_dataset: int, action: str | None) -> str:
    """Say how to get untuned cases. `action` is the way to enlarge a sample, if that is needed."""
    if untuned_in_dataset < 2:
        return _NEW_CASES_ADVICE
    supply = f"the dataset has {untuned_in_dataset:,} that were not used for tuning"
    return f"{action or 'Get scores or votes for more cases'}: {supply}."


def _tuned(effect: TuningEffect, model_a: str, model_b: str) -> str:
    counts = ((model_a, effect.cases_a), (model_b, effect.cases_b))
    who = " or ".join(model for model, cases in counts if cases)
    return f"the {count(effect.cases, 'case')} that {who} was tuned on"


def tuning_notes(comparison: Comparison, picked_from: Sequence[Run]) -> list[str]:
    """Give the figures without the tuned cases, and say how the verdict allows for those."""
    effect, model_a, model_b = comparison.tuned, comparison.a.model, comparison.b.model
    if effect is None:
        return []
    gap = effect.without
    if gap is None or gap.ci is None:
        return [
            "A prompt does better on the cases that it was tuned on, so they cannot make it win."
        ]
    if votes := effect.votes_without:
        model, rate, interval = stated_win_rate(votes, model_a, model_b, comparison.winner)
        figures = (
            f"{model} has a win rate of {percent(rate)} over "
            f"{count(gap.paired_cases, 'pair')} (95% interval {percent_range(interval)})"
        )
    else:
        figures = gap_text(gap, model_a, model_b, comparison.winner)
    without = f"Without {_tuned(effect, model_a, model_b)}, {figures}."
    if effect.is_even:
        return [without, "Both runs have one model and wording, so the tuning favours neither."]
    if not effect.failures:
        rule = "A tuned run wins only if it leads both with and without those cases."
        return [without, rule, *_widening_notes(comparison, effect)]
    sources = with_and([f"{run.model} (run {run.id})" for run in picked_from] or ["an earlier run"])
    rule = (
        f"Those include {count(effect.failures, 'failure')} of {sources}, so the cases that remain "
        "are the easier ones. A tuned run wins only if its lead does not come from mending those."
    )
    return [without, rule, *_widening_notes(comparison, effect)]


def _widening_notes(comparison: Comparison, effect: TuningEffect) -> list[str]:
    """Say why the verdict's interval is wider than all the cases would make it, if it is."""
    write = Notation(comparison.units)
    if write.gaps(comparison.ci) == write.gaps(effect.unadjusted_ci):
        return []
    note = "That is why the verdict's interval is widened to allow for the tuning"
    if effect.without and write.gaps(comparison.ci) == write.gaps(effect.without.ci):
        return [f"{note}, which here makes it the same as the interval without those cases."]
    return [f"{note}."]


def run_tuning_text(run: Run) -> str:
    """Give the one pass rate that a run does not owe to tuning. It is empty if there was none."""
    untuned = untuned_rates(run)
    if untuned is None:
        return ""
    cases = count(untuned.tuned_cases, "case")
    if untuned.pass_rate is None:
        action = "Extend the run to more cases" if run.spec.limit else None
        return (
            "Its prompt was tuned on every one of these cases, so this says little about others. "
            + _remedy(run.untuned_in_dataset, action)
        )
    if not untuned.failures:
        return (
            f"Without the {cases} that its prompt was tuned on, it passed "
            f"{percent(untuned.pass_rate)} of {count(untuned.cases, 'case')} (95% interval "
            f"{percent_range(untuned.pass_rate_ci)})."
        )
    if percent(untuned.cautious_pass_rate) == percent(run.totals.passes.mean):
        return f"It owes none of that to the {cases} that its prompt was tuned on."
    return (
        f"With no credit for the {cases} that its prompt was tuned on, it passed "
        f"{percent(untuned.cautious_pass_rate)}."
    )


def run_tuning_remarks(run: Run, name: str) -> list[str]:
    """Say how the rate in `run_tuning_text` is worked out, if the tuning was on failures."""
    untuned = untuned_rates(run)
    if untuned is None or untuned.pass_rate is None or not untuned.failures:
        return []
    rule = f"counts {count(untuned.failures, 'case')} picked from earlier failures as failing"
    if others := untuned.tuned_cases - untuned.failures:
        rule += f", and leaves out the other {others:,} that it was tuned on"
    cases = count(untuned.cases + untuned.failures, "case")
    rate = f"{percent(untuned.cautious_pass_rate)} of {cases}"
    return [f"With no credit for tuning, {name} passed {rate}. That {rule}."]


def leaderboard_tuning_text(board: Leaderboard) -> str:
    """Name the tuned runs. It is empty if there are none."""
    tuned = [standing.model for standing in board.standings if standing.tuned_cases]
    if not tuned:
        return ""
    verb = "was" if len(tuned) == 1 else "were"
    if board.rater or board.untuned_cases:
        return (
            f"{with_and(tuned)} {verb} tuned on some of these cases, and the ranks allow for that."
        )
    remedy = "Extend the runs to more cases." if board.sample else _NEW_CASES_ADVICE
    return f"{with_and(tuned)} {verb} tuned on these cases, and no other is left. {remedy}"


def leaderboard_tuning_notes(board: Leaderboard) -> list[str]:
    """Give each run's figure without the tuned cases, if there are some and others are left."""
    if not board.untuned_cases:
        return []
    write = Notation(board.scale)
    figures = [
        f"{standing.model} has {write.value(standing.untuned_value)} (95% interval "
        f"{write.values(standing.untuned_ci)})"
        for standing in board.standings
    ]
    text = f"On the {count(board.untuned_cases, 'case')} not used for tuning, {with_and(figures)}."
    if board.tuned_failures:
        text += " Those are the easier cases, because some tuning was on earlier failures."
    return [text]


def gate_tuning_text(run: Run, value: float | None, cases: int, failures: int, *, met: bool) -> str:
    """Say whether a run also reaches a gate's minimum without the cases that it was tuned on."""
    if value is None:
        action = "Give the stage more cases" if run.spec.limit else None
        remedy = _remedy(run.untuned_in_dataset, action)
        return f"But its prompt was tuned on every one of the cases. {remedy}"
    credit = "With no credit for" if failures else "Without"
    outcome = "which meets the minimum" if met else "which is below the minimum"
    return (
        f"{credit} the {count(cases, 'case')} that its prompt was tuned on, it is "
        f"{percent(value)}, {outcome}."
    )
