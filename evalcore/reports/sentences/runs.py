"""Sentences about a single run and its results."""

from collections.abc import Sequence

from evalcore.analysis.corrected_estimates import Corrected
from evalcore.analysis.metrics import metric_title, overlap_scorers
from evalcore.analysis.summaries import result_counts, summarise
from evalcore.records.datasets import Case
from evalcore.records.results import JUDGE, Result
from evalcore.records.runs import Run
from evalcore.records.sampling import sample_of
from evalcore.records.text import count, percent, percent_range
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.caveats import cases_text, left_out_text, overlap_text
from evalcore.reports.sentences.corrections import run_corrections_text
from evalcore.reports.sentences.grading import retrieval_verdict_text
from evalcore.reports.sentences.judges import grounded_text, self_judging_warning
from evalcore.reports.sentences.retrieval import (
    retrieval_figures,
    retrieval_remarks,
)
from evalcore.reports.sentences.samples import with_sample
from evalcore.reports.sentences.tuned_cases import run_tuning_remarks, run_tuning_text


def run_verdict(run: Run) -> str:
    """Sum up a run in a sentence, and never hide its corrections or its cases without a score."""
    verdict = with_sample(_finding(run), sample_of(run))
    if not run.totals.passes.n:
        return verdict
    further = [
        grounded_text(run.spec.scoring),
        retrieval_verdict_text(run.spec.scoring),
        run_tuning_text(run),
        run_corrections_text(run, run.model),
    ]
    return " ".join([verdict, *filter(None, further)])


def reviewed_run_verdict(run: Run, by_marks: Corrected | None) -> str:
    """Sum up a run with what people's marks make of its pass rate. If they disagree, they lead."""
    if by_marks is None:
        return run_verdict(run)
    rate = f"{percent(by_marks.corrected)} (95% interval {percent_range(by_marks.corrected_ci)})"
    marks = f"people's {count(by_marks.reviews, 'mark')}"
    if not by_marks.contradicts:
        return f"{run_verdict(run)} Corrected by {marks}, the pass rate is {rate}."
    return (
        f"Corrected by {marks}, {run.model} passes {rate}, which contradicts the automatic "
        f"grading. By that alone, {run_verdict(run)}"
    )


def _finding(run: Run) -> str:
    if run.spec.scoring.is_empty:
        answers = count(run.totals.results - run.totals.errors, "answer")
        stored = f"{run.model} has {answers} to {count(run.cases, 'case')}, stored without scores."
        figures = retrieval_figures(run)
        return f"{stored} Its retrieval has {figures[0]}." if figures else stored
    summary = summarise(run)
    scored = run.totals.passes.n
    if not scored:
        return f"{run.model} has no scored case among {run.cases:,}."
    if scored < run.cases:
        cases = f"the {scored:,} scored cases among {run.cases:,}"
        if summary.distinct_questions != scored:
            cases += f", {count(summary.distinct_questions or 0, 'distinct question')}"
    else:
        cases = cases_text(scored, summary.distinct_questions)
    clauses = [
        f"{run.model} passed {percent(summary.pass_rate)} of {cases} (95% interval "
        f"{percent_range(summary.pass_rate_ci)})"
    ]
    main = run.spec.scoring.main_file_score
    if main and main.scale.unit != "verdict":
        write = Notation(main.scale)
        clauses = [
            f"{run.model} has a mean {metric_title(main.name).removeprefix('mean ')} of "
            f"{write.value(summary.avg_score)}{write.basis} over {cases} (95% interval "
            f"{write.values(summary.avg_score_ci)}), and passed {percent(summary.pass_rate)}"
        ]
    if main and main.retrieval:
        write = Notation(main.scale)
        clauses = [
            f"The {metric_title(main.retrieval)} of {run.model} is {write.value(summary.avg_score)} "
            f"over {cases} (95% interval {write.values(summary.avg_score_ci)})"
        ]
    if left_out := left_out_text(result_counts(run)):
        clauses.append(f"that leaves out {left_out}")
    if scorers := overlap_scorers(run):
        clauses.append(overlap_text(scorers))
    return f"{'; '.join(clauses)}."


def run_remarks(run: Run, name: str, examples: Sequence[tuple[Case, Result]]) -> list[str]:
    """Say what a reader should know of the run called `name`, beside its figures.

    `examples` holds the run's first error and its first unscored result, where it has them.
    """
    totals = run.totals
    remarks = retrieval_remarks(run, name) + run_tuning_remarks(run, name)
    for case, result in examples:
        if result.status == "error":
            problems = count(totals.errors, "error")
        else:
            problems = count(totals.unscored, "unscored result")
        remarks.append(f"{name} has {problems}. Case {case.id}: {reason_of(result)}")
    judged = totals.scorers.get(JUDGE)
    if judged and judged.sampled:
        remarks.append(
            f"{name}, on the judge's sample, which stays out of the pass rate: "
            f"{judged.passed:,} passed, {judged.failed:,} failed and {judged.unscored:,} unscored."
        )
    if totals.corrected:
        remarks.append(run_corrections_text(run, name))
    if run.spec.reuses_trials and totals.cached:
        remarks.append(
            f"{name} reused {count(totals.cached, 'answer')} from the playground or the cache. "
            "The run did not pay for those again."
        )
    if totals.flagged:
        of_calls = "a call written as text" if run.allows_calls else "only a tool call"
        remarks.append(
            f"{name} has {count(totals.flagged, 'flagged answer')}: empty, cut off, "
            f"refused, {of_calls}, or addressing the judge."
        )
    if run.spec.repeats > 1 and not run.spec.scoring.is_empty:
        remarks.append(
            f"{name}: {totals.unstable:,} of {count(run.cases, 'case')} both passed "
            f"and failed over {run.spec.repeats} repeats."
        )
    if warning := self_judging_warning(run.spec.scoring.judge, [run.spec.model]):
        remarks.append(warning)
    return remarks


def reason_of(result: Result) -> str:
    """Say why a result did not pass or, if it did, what its scorers said."""
    if result.answer.error:
        return result.answer.error
    if not result.scores:
        return "No scorer applies to this case."
    not_passed = {
        name: score for name, score in result.scores.items() if not (score.passed or score.beside)
    }
    shown = not_passed or result.scores
    sentences = []
    for name, score in shown.items():
        sentences.append(f"{name}: {score.reason}")
        for criterion in score.criteria:
            if not criterion.passed:
                unsupported = [claim for claim in criterion.claims if not claim.supported]
                sentences += [f"Unsupported: “{claim.text}”" for claim in unsupported]
    return " ".join(sentences)


def unjudged_text(results: int) -> str:
    """Say how many results of its sample a judge left without a verdict."""
    return f"The judge gave no readable verdict on {count(results, 'result')} of its sample."
