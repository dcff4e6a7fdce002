"""Sentences about the cases that a prompt was tuned on, and the figures without them."""

from evalcore.analysis.comparison_records import TuningEffect
from evalcore.analysis.leaderboard_records import Leaderboard
from evalcore.analysis.summaries import Summary
from evalcore.records.text import count, percent, percent_range, with_and
from evalcore.reports.notation import Notation

NEW_CASES_ADVICE = "Add new cases to the dataset to test it."


def tuning_text(effect: TuningEffect, model_a: str, model_b: str) -> str:
    """Give the figure without the tuned cases, and say what follows for the verdict."""
    counts = ((model_a, effect.cases_a), (model_b, effect.cases_b))
    tuned = [model for model, cases in counts if cases]
    who = tuned[0] if len(tuned) == 1 else " or ".join(tuned)
    cases = count(effect.cases, "case")
    sentences = []
    if effect.unproven_winner:
        leader = model_a if effect.unproven_winner == "a" else model_b
        sentences.append(f"The lead of {leader} may be due only to the tuning of its prompt.")
    gap = effect.without
    if gap is None or gap.ci is None:
        left = "no case is" if gap is None else "too few are"
        sentences.append(
            f"Without the {cases} that {who} was tuned on, {left} left for a figure. "
            + NEW_CASES_ADVICE
        )
        return " ".join(sentences)
    if votes := effect.votes_without:
        figures = (
            f"{model_b} has a win rate of {percent(votes.win_rate_b)} over "
            f"{count(gap.paired_cases, 'pair')} (95% interval {percent_range(votes.ci)})"
        )
    else:
        write = Notation(gap.units)
        figures = (
            f"{model_b} has {write.value(gap.b)} against {write.value(gap.a)}{write.basis} for "
            f"{model_a} over {count(gap.paired_cases, 'case')}, a gap of "
            f"{write.gap(gap.difference)}{write.points} (95% interval {write.gaps(gap.ci)})"
        )
    sentences.append(f"Without the {cases} that {who} was tuned on, {figures}.")
    if effect.failures and not effect.is_even:
        sentences.append(
            f"That figure flatters the run whose failures were picked for tuning "
            f"({count(effect.failures, 'case')}), so it names no winner by itself."
        )
    return " ".join(sentences)


def tuning_rule_note(effect: TuningEffect) -> str:
    """Say how the verdict's interval allows for the tuned cases."""
    if effect.is_even:
        return "Both runs have the same model and settings, so the tuning favours neither."
    note = (
        "A prompt does better on the cases that it was tuned on than on new ones. So a tuned run "
        "wins only if it leads both with and without those cases"
    )
    if effect.failures:
        note += ", and also when the failures that were picked for tuning count as still failing"
    return f"{note}. The verdict's interval is widened to allow for that."


def run_tuning_text(summary: Summary) -> str:
    """Give a run's pass rate without its tuned cases. It is empty if there are none."""
    untuned = summary.untuned
    if untuned is None:
        return ""
    cases = count(untuned.tuned_cases, "case")
    if untuned.pass_rate is None:
        return (
            "Its prompt was tuned on every one of these cases, so this says little about others. "
            + NEW_CASES_ADVICE
        )
    text = (
        f"Without the {cases} that its prompt was tuned on, it passed {percent(untuned.pass_rate)} "
        f"of {count(untuned.cases, 'case')} (95% interval {percent_range(untuned.pass_rate_ci)})."
    )
    if untuned.failures:
        text += (
            f" That leaves the easier cases, because the tuning was on earlier failures "
            f"({count(untuned.failures, 'case')}). With those counted as still failing, it passed "
            f"{percent(untuned.cautious_pass_rate)}."
        )
    return text


def leaderboard_tuning_text(board: Leaderboard) -> str:
    """Name the tuned runs, and give each run's figure without their cases. It may be empty."""
    tuned = [standing.model for standing in board.standings if standing.tuned_cases]
    if not tuned:
        return ""
    verb = "was" if len(tuned) == 1 else "were"
    text = (
        f"{with_and(tuned)} {verb} tuned on some of these cases, and a lead counts only if it does "
        "not depend on those."
    )
    if board.rater:
        return text
    if not board.untuned_cases:
        return f"{text} No other case is left. {NEW_CASES_ADVICE}"
    write = Notation(board.scale)
    figures = [
        f"{standing.model} has {write.value(standing.untuned_value)} (95% interval "
        f"{write.values(standing.untuned_ci)})"
        for standing in board.standings
    ]
    text += f" On the other {count(board.untuned_cases, 'case')}, {with_and(figures)}."
    if board.tuned_failures:
        text += " Those figures flatter the run whose failures were picked for tuning."
    return text


def gate_tuning_text(value: float | None, cases: int, failures: int, *, met: bool) -> str:
    """Say whether a run also reaches a gate's minimum without the cases that it was tuned on."""
    if value is None:
        return f"But its prompt was tuned on every one of the cases. {NEW_CASES_ADVICE}"
    basis = f"Without the {count(cases, 'case')} that its prompt was tuned on"
    if failures:
        basis += f", of which {failures:,} were picked as failures and count as still failing"
    outcome = "which meets the minimum" if met else "which is below the minimum"
    return f"{basis}, it is {percent(value)}, {outcome}."
