"""What a report says to a reader, in order, whatever its format."""

from itertools import takewhile

from evalcore.analysis.classification import classes_by_scorer
from evalcore.analysis.file_disagreement import file_disagreement
from evalcore.analysis.usage import pairwise_jobs_among
from evalcore.records.run_names import reasons_of
from evalcore.reports import tables
from evalcore.reports.call_failure_section import call_failure_section
from evalcore.reports.content import ReportContent
from evalcore.reports.example_cases import case_tables
from evalcore.reports.explanation_section import explanation_section
from evalcore.reports.failure_section import failure_section
from evalcore.reports.field_section import field_section
from evalcore.reports.rubric_sections import rubric_sections
from evalcore.reports.sections import Outline, Section
from evalcore.reports.sentences.comparisons import (
    changed_cases_text,
    early_stop_text,
    what_is_still_possible,
)
from evalcore.reports.sentences.corrections import corrected_since_lines
from evalcore.reports.sentences.file_scores import disagreement_sentences
from evalcore.reports.sentences.reports import GRADING_ALONE
from evalcore.reports.sentences.review_checks import grading_alone_text
from evalcore.reports.sentences.run_lists import several_datasets_text
from evalcore.reports.sentences.runs import reviewed_run_verdict
from evalcore.reports.tables import TextTable
from evalcore.reports.tables.tags import HAND_PICKED, tags_table
from evalcore.reports.vote_sections import preference_lines, vote_sections


def outline(content: ReportContent, *, examples: int = 0, voted_examples: int = 0) -> Outline:
    """Lay out a whole report: the verdict, the scores, the judges, people, and their agreement.

    `examples` is the greatest number of cases in a table of regressions or failures, and
    `voted_examples` in a table of cases that are chosen by their votes.
    """
    verdict = verdict_of(content)
    lines = _verdict_lines(content)
    by_votes = vote_sections(content)
    scores = _scores_section(content)
    runs = Section(lines=_run_lines(content, [verdict, *lines]), tables=_run_tables(content))
    if by_votes or content.rests_on_votes:
        scores.title = "What the scores say"
        runs.title = "The runs"
    else:
        # With the scores as the only evidence, all the sentences follow the verdict.
        lines += scores.lines + runs.lines
        scores.lines, runs.lines = [], []
    sections = [_verdict_section(content), field_section(content), call_failure_section(content)]
    sections += [scores, *by_votes, runs]
    sections += [failure_section(content), _tags_section(content), *rubric_sections(content.runs)]
    for section in sections:
        section.tables = [table for table in section.tables if table.rows]
    return Outline(
        title=content.title,
        verdict=verdict,
        lines=list(dict.fromkeys(lines)),
        sections=[each for each in sections if each.lines or each.tables or each.charts],
        cases=case_tables(content, examples, voted_examples) if examples else [],
    )


def explained_outline(content: ReportContent, *, examples: int, voted_examples: int) -> Outline:
    """Lay out a whole report that opens with who wins, where and why, if it is of two runs."""
    report = outline(content, examples=examples, voted_examples=voted_examples)
    if explanation := content.explanation:
        report.verdict, *report.where_and_why = explanation.summary
        section = explanation_section(explanation, content.comparison)
        if section.tables:
            # It follows the figures behind the verdict, which have no heading.
            untitled = len(list(takewhile(lambda each: not each.title, report.sections)))
            report.sections.insert(untitled, section)
    return report


def summary_outline(content: ReportContent) -> Outline:
    """Lay out the verdict, every sentence and the main tables, without headings."""
    verdict = verdict_of(content)
    lines = _verdict_lines(content) + _score_lines(content)
    for section in vote_sections(content):
        lines += section.lines
    lines += _run_lines(content, [verdict, *lines])
    figures = [tables.stages_table(content.gate)] if content.gate else []
    if content.ranking and content.ranking.rater:
        figures.append(tables.standings_table(content.ranking))
    if content.comparison:
        figures.append(tables.raters_table(content.comparison))
    figures.append(_runs_table(content))
    fields = field_section(content)
    lines += fields.lines
    figures += [*fields.tables, *call_failure_section(content).tables]
    return Outline(
        title=content.title,
        verdict=verdict,
        lines=list(dict.fromkeys(lines)),
        sections=[Section(tables=[table for table in figures if table.rows])],
        cases=[],
    )


def verdict_of(content: ReportContent) -> str:
    """Return the sentences with which a report opens."""
    if content.parts:
        return several_datasets_text(len(content.runs), len(content.parts))
    if content.gate:
        return content.gate.verdict
    if content.comparison:
        return content.comparison.verdict
    if content.ranking:
        return content.ranking.verdict
    if len(content.runs) == 1:
        return reviewed_run_verdict(content.runs[0], content.pass_rate_by_marks)
    return f"No verdict. {content.obstacle}"


def _verdict_lines(content: ReportContent) -> list[str]:
    """Return the sentences that qualify the verdict."""
    if content.parts:
        return [
            f"On {part.title}: {' '.join([verdict_of(part), *_verdict_lines(part)])}"
            for part in content.parts
        ]
    comparison = content.comparison
    if comparison is None:
        return [*(content.ranking.notes if content.ranking else ()), *_disagreement_lines(content)]
    lines = [what_is_still_possible(comparison), early_stop_text(comparison)]
    if comparison.review_check and not comparison.is_overruled:
        lines.append(comparison.review_check.text)
    if comparison.preference:
        lines += preference_lines(content, comparison, comparison.preference)
    return [line for line in [*lines, *comparison.notes] if line]


def _disagreement_lines(content: ReportContent) -> list[str]:
    found = {content.names[run.id]: file_disagreement(content.store, run) for run in content.runs}
    by_model = {model: disagreement for model, disagreement in found.items() if disagreement}
    return list(disagreement_sentences(by_model) or ())


def _verdict_section(content: ReportContent) -> Section:
    """Return the figures behind a verdict that does not come from the scores."""
    if content.gate:
        return Section(tables=[tables.stages_table(content.gate)])
    if content.comparison and content.comparison.preference:
        return Section(tables=[tables.slices_table(content.comparison)], charts="preference")
    if content.ranking and content.ranking.rater:
        board = content.ranking
        return Section(tables=[tables.standings_table(board), tables.head_to_head_table(board)])
    standings = [
        tables.standings_table(part.ranking)._replace(title=f"Standings on {part.title}")
        for part in content.parts
        if part.ranking
    ]
    return Section(tables=standings)


def _score_lines(content: ReportContent) -> list[str]:
    if content.score_ranking and content.score_ranking is not content.ranking:
        return [content.score_ranking.verdict]
    scored = content.score_comparison
    if scored is None:
        return []
    lines = []
    if scored.is_overruled:
        lines.append(GRADING_ALONE)
    if scored is not content.comparison and scored.is_overruled:
        lines.append(f"{grading_alone_text(scored)}.")
    elif scored is not content.comparison:
        lines.append(content.verdict_of_scores_alone)
    return [*lines, changed_cases_text(scored)]


def _runs_table(content: ReportContent) -> TextTable:
    """A gate's pass rate counts results without a score, so this table's must have another name."""
    table = tables.runs_table(content.runs)
    if not content.gate or not any(run.without_score for run in content.runs):
        return table
    header = ["Pass rate (scored only)" if name == "Pass rate" else name for name in table.header]
    return table._replace(header=header)


def _scores_section(content: ReportContent) -> Section:
    if not content.has_scores:
        return Section()
    figures = [_runs_table(content)]
    if scored := content.score_comparison:
        slices = tables.slices_table(scored)
        if scored.is_overruled:
            slices = slices._replace(title=f"{slices.title}, by the automatic grading alone")
        figures += [tables.gaps_table(scored), slices]
    else:
        figures.append(tables.scorers_table(content.runs))
    for run in content.runs:
        for scorer, classes in classes_by_scorer(content.store, run).items():
            figures += tables.classes_tables(f"{content.names[run.id]}, {scorer}", classes)
    return Section(lines=_score_lines(content), tables=figures, charts="scores")


def _tags_section(content: ReportContent) -> Section:
    counts = content.store.tags.counts(content.runs)
    if not counts:
        return Section()
    return Section(title="Tags", lines=[HAND_PICKED], tables=[tags_table(counts, content.names)])


def _run_lines(content: ReportContent, said: list[str]) -> list[str]:
    """Say what went wrong in the runs and what they cost, apart from what has been `said`."""
    lines = [reason for reason in reasons_of(content.runs) if reason not in "\n".join(said)]
    if content.gate:
        lines += corrected_since_lines(content.gate, content.runs)
    already_said = "\n".join([*said, *lines])
    for run in content.runs:
        remarks = content.remarks(run, already_said)
        lines += [remark for remark in remarks if remark not in already_said]
    if content.head.metrics or content.head.usage.budget_usd_used:
        usage = tables.usage_text(content.head.usage)
        judges = [job.models[0].label for job in pairwise_jobs_among(content.store, content.runs)]
        comparison = content.comparison
        if comparison and comparison.pairwise and comparison.pairwise.judge not in judges:
            usage += " The pairwise judge's calls are not on record with these runs, nor in this."
        lines.append(usage)
    return list(dict.fromkeys(lines))


def _run_tables(content: ReportContent) -> list[TextTable]:
    figures = []
    if not content.has_scores:
        figures.append(tables.runs_table(content.runs)._replace(title="Answers"))
    if content.comparison:
        figures.append(tables.costs_table(content.comparison))
    return [*figures, tables.operations_table(content.head.metrics)]
