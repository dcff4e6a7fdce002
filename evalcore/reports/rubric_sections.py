"""The part of a report that says by which rubrics its runs were judged."""

from collections.abc import Sequence

from evalcore.records.rubrics import Rubric
from evalcore.records.runs import Run
from evalcore.reports.figures import Figure
from evalcore.reports.sections import Section
from evalcore.reports.sentences.rubrics import guidance_lines, kind_text
from evalcore.reports.tables import TextTable


def rubric_sections(runs: Sequence[Run]) -> list[Section]:
    """Describe each rubric that graded some of the runs, once."""
    rubrics: list[Rubric] = []
    for run in runs:
        scoring = run.spec.scoring
        if scoring.rubric and not scoring.judge_unscored:
            rubrics += [scoring.rubric, *scoring.case_rubrics.values()]
    return [_section(rubric) for rubric in dict.fromkeys(rubrics)]


def _section(rubric: Rubric) -> Section:
    lines = []
    if rubric.scored_criteria:
        lines.append(
            f"An answer passes with a weighted mean of {rubric.passing_score:g} out of 10 or more, "
            "unless it fails a critical criterion."
        )
    if rubric.checks_claims:
        lines.append("One claim that its context does not support fails an answer.")
    if rubric.description:
        lines.append(f"Instructions: “{rubric.description}”")
    header = ["Criterion", "What the judge looks for", "Answered with", "Weight", "Critical"]
    rows = [
        [
            criterion.name,
            criterion.description,
            kind_text(criterion).capitalize(),
            Figure(f"{criterion.weight:.0%}", [criterion.weight], "0%"),
            "Yes" if criterion.is_decisive else "No",
        ]
        for criterion in rubric.criteria
    ]
    return Section(
        title=f"The rubric “{rubric.name}”, version {rubric.version}",
        lines=lines + guidance_lines(rubric, of_pairs=False),
        tables=[TextTable("Criteria", header, rows)],
    )
