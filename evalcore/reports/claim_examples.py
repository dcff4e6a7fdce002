"""The answers with unsupported claims that a report shows, each beside its whole context."""

from evalcore.analysis.cases import marked_spans
from evalcore.records.claims import claim_spans
from evalcore.records.output_calls import readable_output
from evalcore.records.runs import Run
from evalcore.reports.content import ReportContent
from evalcore.reports.sections import UnsupportedAnswer, UnsupportedAnswers
from evalcore.scorers.judges.claims import context_of


def unsupported_answers(content: ReportContent, limit: int) -> list[UnsupportedAnswers]:
    """For each run, the answers with unsupported claims among its first `limit` failures."""
    groups = [_of_run(content, run, limit) for run in content.runs if _checks_claims(run)]
    return [group for group in groups if group.answers]


def _checks_claims(run: Run) -> bool:
    scoring = run.spec.scoring
    rubrics = [scoring.rubric, *scoring.case_rubrics.values()]
    return any(rubric.checks_claims for rubric in rubrics if rubric)


def _of_run(content: ReportContent, run: Run, limit: int) -> UnsupportedAnswers:
    answers = []
    for case, result in content.examples(run, "failed", limit):
        if claims := result.unsupported_claims:
            output = readable_output(result.answer.output or "")
            answers.append(
                UnsupportedAnswer(
                    case_id=case.id,
                    question=case.question.foreground,
                    pieces=marked_spans(output, claim_spans(output, claims)),
                    claims=claims,
                    context=context_of(case.with_columns(result.answer.columns)),
                )
            )
    title = f"Unsupported claims of {content.names[run.id]}"
    if run.totals.failed > limit:
        title += f" (in the first {limit:,} of {run.totals.failed:,} failures)"
    return UnsupportedAnswers(title, answers)
