"""The sections of a report on what judges and people say, and on how far they agree."""

from collections.abc import Sequence

from evalcore.analysis.comparison_records import Comparison, RaterResult
from evalcore.analysis.file_ratings import judge_agreements
from evalcore.analysis.leaderboard_records import Leaderboard
from evalcore.datasets.dataset_votes import has_choices
from evalcore.reports import tables
from evalcore.reports.content import ReportContent
from evalcore.reports.sections import Section
from evalcore.reports.sentences.judges import criteria_summary
from evalcore.reports.sentences.preferences import equal_length_text, rater_title, wins_text
from evalcore.reports.sentences.reports import (
    NO_REVIEWS,
    conclusion,
    unassisted_text,
    verdict_source_text,
)
from evalcore.reports.sentences.trust import (
    REVIEWS_IGNORE_CLUSTERS,
    corrected_rate_lines,
    judge_agreement_lines,
)
from evalcore.reports.tables import TextTable
from evalcore.reports.vote_documents import RunsAgreement

_PEOPLE = "What people say"


def preference_lines(
    content: ReportContent, comparison: Comparison, result: RaterResult
) -> list[str | None]:
    """Return the counts behind a verdict on preference, and its win rate at equal length."""
    lines = [wins_text(comparison, result), equal_length_text(comparison, result)]
    if len(comparison.raters) == 1:
        lines += _criteria_lines(content, result)
    return lines


def _criteria_lines(content: ReportContent, result: RaterResult) -> list[str]:
    record = content.store.judges.get(result.rater) if result.kind == "judge" else None
    if record is None or record.criteria is None:
        return []
    return [criteria_summary(record.criteria).replace("It", rater_title(result), 1)]


def vote_sections(content: ReportContent) -> list[Section]:
    """Return the sections on judges, people and agreement, leaving out those with nothing to say."""
    if content.gate:
        return []
    if comparison := content.comparison:
        sections = [*_rater_sections(content, comparison), _agreement_on_pair(content, comparison)]
    else:
        boards = [board for board in content.vote_rankings if board is not content.ranking]
        sections = [*map(_ranking_section, boards), _agreement_on_runs(content)]
    for section in sections:
        section.tables = [table for table in section.tables if table.rows]
    return [section for section in sections if section.lines or section.tables]


def _rater_sections(content: ReportContent, comparison: Comparison) -> list[Section]:
    """Return a section on the judges and one on people. A lone rater's verdict needs neither."""
    if comparison.preference and len(comparison.raters) == 1:
        return []
    judges = [result for result in comparison.raters if result.kind == "judge"]
    people = [result for result in comparison.raters if result.kind != "judge"]
    judges_title = "What the judge says" if len(judges) == 1 else "What each judge says"
    return [
        Section(
            title,
            [line for result in results for line in _rater_lines(content, comparison, result)],
            [tables.raters_table(comparison.replace(raters=tuple(results)))._replace(title="")],
        )
        for title, results in ((judges_title, judges), (_PEOPLE, people))
    ]


def _rater_lines(content: ReportContent, comparison: Comparison, result: RaterResult) -> list[str]:
    """Say what a rater preferred, without repeating the verdict or seeming to contradict it."""
    stated = comparison.preference
    if comparison.review_check:
        stated = comparison.review_check.preference
    if stated and (stated.kind, stated.rater) == (result.kind, result.rater):
        line = unassisted_text(result) if stated.assisting_judge else verdict_source_text(result)
    elif result.kind == "reviewer":
        return []  # Each reviewer has a row in the table, and needs no sentence.
    else:
        line = result.verdict
    return [line, *_criteria_lines(content, result)]


def _agreement_on_pair(content: ReportContent, comparison: Comparison) -> Section:
    section = Section("How far they agree")
    scored = content.score_comparison
    for figures in content.agreement:
        if figures.with_judge:
            checked = figures.checks[0].name if len(figures.graders) > 1 and figures.checks else ""
            opening = f"As for {checked}: " if checked else ""
            section.lines += [opening + figures.verdict, *figures.notes]
            if comparison.cluster_by:
                section.lines.append(REVIEWS_IGNORE_CLUSTERS)
        elif not comparison.raters:
            section.lines.append(figures.verdict)
        section.tables += _agreement_tables(figures)
    check = scored.review_check if scored and scored is not comparison else None
    if check and check.basis == "marks":
        section.lines.append(check.text)
    if comparison.raters and not content.agreement:
        section.lines.append(NO_REVIEWS)
    if closing := conclusion(comparison, scored):
        section.lines.append(closing)
    elif not content.agreement:
        section.title = "Whether the judge has been checked"
    return section


def _agreement_tables(figures: RunsAgreement) -> list[TextTable]:
    # People's win rate is in their own section, so only the corrected pass rates are new here.
    pass_rates = [figure for figure in figures.corrected if figure.kind != "win rate"]
    return [
        tables.graders_table(figures.graders),
        tables.agreement_table(figures.between_people, "Agreement between reviewers"),
        tables.corrected_table(pass_rates),
    ]


def _ranking_section(board: Leaderboard) -> Section:
    title = f"What the judge {board.rater} says" if board.rater_kind == "judge" else _PEOPLE
    figures = [tables.standings_table(board), tables.head_to_head_table(board)]
    return Section(title, [board.verdict, *board.notes], figures)


def _agreement_on_runs(content: ReportContent) -> Section:
    """Say how far people agree with the grading of each run, and with the judges on each pair."""
    in_file = _judges_in_file_lines(content)
    section = Section("How far people and the automatic grading agree", list(in_file))
    has_grading = content.has_scores or any(each.vote.by_judge for each in content.vote_index.all())
    for index_a, index_b in content.reviewed:
        # Thirty models make hundreds of pairs, so only those with something to say are worked out.
        if index_a != index_b and (in_file or not has_grading):
            continue
        figures = content.agreement_on(index_a, index_b)
        if figures.with_judge:
            lines = [figures.verdict, *figures.notes, *corrected_rate_lines(figures)]
            section.lines += _for_runs(content, figures.runs, lines)
        if len(content.runs) == 1:
            section.tables += _agreement_tables(figures)
    return section


def _for_runs(content: ReportContent, run_ids: Sequence[str], lines: list[str]) -> list[str]:
    if len(content.runs) == 1:
        return lines
    names = " and ".join(content.names[run_id] for run_id in run_ids)
    return [f"For {names}: {line}" for line in lines]


def _judges_in_file_lines(content: ReportContent) -> list[str]:
    """Say how far the judges in the runs' file agree with its people, over all its pairs."""
    runs, dataset = content.runs, content.runs[0].dataset
    if len(runs) < 3 or not has_choices(dataset) or any(run.dataset != dataset for run in runs):
        return []
    if not {run.spec.model.name for run in runs}.issuperset(dataset.outputs):
        return []  # The figure would rest on answers that are not in this report.
    return judge_agreement_lines(judge_agreements(content.store, dataset))
