"""How many scores people have corrected, and what the figures are without that."""

from collections.abc import Sequence

from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.leaderboard_records import Leaderboard
from evalcore.records.gates import GateOutcome
from evalcore.records.results import JUDGE, Correction, Score
from evalcore.records.runs import Run
from evalcore.records.text import count, percent
from evalcore.reports.notation import Notation, yes_no_text
from evalcore.reports.sentences.gaps import gap_text


def grade_text(run: Run, name: str, grade: Score | Correction) -> str:
    """Write a grade with its score on that score's own scale, as in "passed (7 of 10)"."""
    if grade.score is None:
        return "no grade"
    outcome = "passed" if grade.passed else "failed"
    file_score = run.spec.scoring.file_score(name)
    if file_score and file_score.scale.unit != "verdict":
        return f"{outcome} ({round(file_score.scale.value_of(grade.score), 4):g})"
    if scale := run.spec.scoring.yes_no_scale(name):
        return f"{outcome} ({yes_no_text(scale, grade.score)})"
    if name == JUDGE or name.startswith(f"{JUDGE}."):
        return f"{outcome} ({grade.score * 10:.3g} of 10)"
    if grade.score != float(bool(grade.passed)):
        return f"{outcome} ({grade.score:.3g})"
    return outcome


def correction_text(run: Run, correction: Correction, original: Score) -> str:
    """Say who changed a score from what to what, and why."""
    name = correction.scorer
    now = grade_text(run, name, correction)
    change = f"corrected from {grade_text(run, name, original)} to {now}"
    if original.score is None:
        change = f"decided as {now}"
    where = ", on the same answer elsewhere" if correction.followed else ""
    return f"{name}: {change} by {correction.author}{where}. {correction.reason}"


def counts_text(corrected: int, decided: int) -> str:
    """Say how many scores were corrected. Those that were only `decided` are told apart."""
    clauses = []
    if corrected - decided == 1:
        clauses.append("1 score was corrected by a person")
    elif corrected > decided:
        clauses.append(f"{corrected - decided:,} scores were corrected by people")
    if decided == 1:
        clauses.append("1 score was decided by a person where the scorer could not tell")
    elif decided:
        clauses.append(f"{decided:,} scores were decided by people where the scorer could not tell")
    return ", and ".join(clauses)


def run_corrections_text(run: Run, name: str) -> str:
    """Give a run's corrections and its figures without them. It is empty if there are none."""
    totals, without = run.totals, run.totals.uncorrected
    if without is None:
        return ""
    counts = f"For {name}, {counts_text(totals.corrected, totals.decided)}."
    if not without.passes.n:
        return f"{counts} Without corrections, no case has a score."
    figures = f"its pass rate is {percent(without.passes.mean)}"
    if without.passes.n != totals.passes.n:
        figures += f" over {count(without.passes.n, 'case')}"
    main = run.spec.scoring.main_file_score
    if not without.scores.binary or not totals.scores.binary:
        write = Notation(main.scale if main else None)
        figures += f" and its mean score {write.value(without.scores.mean)}{write.basis}"
    return f"{counts} Without corrections, {figures}."


def comparison_corrections_text(comparison: Comparison) -> str:
    """Give the corrections in two runs, and the gap with its interval without them."""
    effect = comparison.corrections
    if effect is None:
        return ""
    counts = f"In these two runs, {counts_text(effect.corrected, effect.decided)}."
    gap = effect.without
    if gap is None or gap.ci is None:
        return f"{counts} Without corrections, too few cases have a score to compare."
    a_wins_both = comparison.winner == "a" and effect.winner_without == "a"
    figures = gap_text(gap, comparison.a.model, comparison.b.model, "a" if a_wins_both else None)
    return f"{counts} Without corrections, {figures}."


def dependence_text(comparison: Comparison) -> str:
    """Say that the outcome would be another without the corrections, if it would."""
    effect = comparison.corrections
    if effect is None or not effect.changes_winner:
        return ""
    otherwise = "there is no clear difference"
    if effect.winner_without:
        better = comparison.a if effect.winner_without == "a" else comparison.b
        otherwise = f"{better.model} is better"
    corrections = count(effect.corrected, "correction")
    return f"This depends on {corrections} by hand: by the scorers alone, {otherwise}."


def corrected_apart_note(cases: int) -> str:
    """Explain why the corrections of some identical answers do not count in a comparison."""
    return (
        f"In {count(cases, 'case')} both runs gave the same answer and got the same score, and a "
        "correction holds for only one of them. Both count as they were first scored, so that the "
        "correction is not taken for a difference."
    )


def leaderboard_corrections_text(board: Leaderboard) -> str:
    """Give the corrections in the ranked runs, and the standings without them."""
    if not board.corrected:
        return ""
    counts = f"In these runs, {counts_text(board.corrected, board.decided)}."
    if not board.uncorrected:
        return f"{counts} Without corrections, too few cases have a score to rank them."
    write = Notation(board.scale)
    figures = ", ".join(f"{each.model} {write.value(each.value)}" for each in board.uncorrected)
    return f"{counts} Without corrections, the standings are: {figures}."


def leader_dependence_text(board: Leaderboard) -> str:
    """Say that the clear leader would be another without the corrections, if it would."""
    if not board.corrected:
        return ""
    leader, leader_without = (
        next((each.model for each in standings if each.ranks == (1, 1)), None)
        for standings in (board.standings, board.uncorrected)
    )
    if leader == leader_without:
        return ""
    return (
        f"This depends on {count(board.corrected, 'correction')} by hand: by the scorers alone, "
        f"{leader_without or 'no model'} is clearly the best."
    )


def gate_corrections_text(outcome: GateOutcome) -> str:
    """Give the corrections on which each stage was decided, and its outcome without them."""
    sentences = []
    for stage in outcome.stages:
        effect = stage.corrections
        if effect is None:
            continue
        where = f"In “{stage.name}”" + (" and its baseline" if effect.in_baseline else "")
        if effect.passed_without == stage.passed:
            otherwise = "the stage's outcome is the same"
        else:
            otherwise = "the stage would " + ("pass" if effect.passed_without else "fail")
        sentences.append(
            f"{where}, {counts_text(effect.corrected, effect.decided)}. Without corrections, its "
            f"pass rate is {percent(effect.pass_rate_without)} and {otherwise}."
        )
    return " ".join(sentences)


def corrected_since_lines(outcome: GateOutcome, runs: Sequence[Run]) -> list[str]:
    """Say which stages' runs no longer have the pass rate on which the gate decided."""
    by_id = {run.id: run for run in runs}
    lines = []
    for stage in outcome.stages:
        run = by_id.get(stage.run_id)
        if run is None or not stage.decided or not (run.totals.corrected or stage.corrections):
            continue
        pass_rate = run.totals.passed / run.planned
        if pass_rate != stage.pass_rate:
            lines.append(
                f"The scores of “{stage.name}” have changed since the gate decided on a pass rate "
                f"of {percent(stage.pass_rate)}, which is now {percent(pass_rate)}. Run the gate "
                "again for a new decision."
            )
    return lines
