"""Sentences about the scores that a file already holds."""

from evalcore.records.scoring import Scoring
from evalcore.records.text import listing, quoted
from evalcore.reports.notation import scale_text


def file_scores_note(scoring: Scoring) -> str:
    """Say which of the file's scores grades the answers, and which only stand beside the grades."""
    sentences = []
    for spec in scoring.file_scores:
        if spec.decides:
            sentences.append(
                f"The answers are graded by the file's {quoted(spec.column)}: "
                f"{scale_text(spec.scale)}."
            )
    if beside := [spec.column for spec in scoring.file_scores if not spec.decides]:
        verb = "is" if len(beside) == 1 else "are"
        sentences.append(
            f"The file's {listing(beside)} {verb} shown too, with no say in pass and fail."
        )
    return " ".join(sentences)
