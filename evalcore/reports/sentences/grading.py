"""Sentences about what grades a run's answers. Planning a run uses them, so they load no numpy."""

from evalcore.records.scoring import Scoring
from evalcore.records.text import listing, quoted
from evalcore.reports.notation import scale_text

_PASSES_WHEN = {
    "hit_rate": "a relevant document was retrieved",
    "recall": "every relevant document was retrieved",
    "mrr": "the first document retrieved is relevant",
}


def file_scores_note(scoring: Scoring) -> str:
    """Say which of the file's scores grades the answers, and which only stand beside the grades."""
    sentences = []
    for spec in scoring.written_scores:
        if spec.decides:
            sentences.append(
                f"The answers are graded by the file's {quoted(spec.column)}: "
                f"{scale_text(spec.scale)}."
            )
    if beside := [spec.column for spec in scoring.written_scores if not spec.decides]:
        verb = "is" if len(beside) == 1 else "are"
        sentences.append(
            f"The file's {listing(beside)} {verb} shown too, with no say in pass and fail."
        )
    return " ".join([*sentences, retrieval_grading_text(scoring)]).strip()


def retrieval_grading_text(scoring: Scoring) -> str:
    """Say whether the retrieval scores decide pass and fail. It is empty if there are none."""
    if not scoring.retrieval_scores:
        return ""
    text = "Hit rate, recall and MRR are worked out from the ids of the documents"
    if deciding := retrieval_verdict_text(scoring):
        return f"{text}. {deciding}"
    return f"{text}, and have no say in pass and fail."


def retrieval_verdict_text(scoring: Scoring) -> str:
    """Say what is graded where retrieval is all that decides, or all that is measured."""
    if scoring.is_empty and scoring.retrieval_scores:
        return "The answers themselves are not graded."
    for spec in scoring.retrieval_scores:
        if spec.decides and spec.retrieval:
            condition = _PASSES_WHEN[spec.retrieval]
            if scoring.has_own_grader:
                return f"A case passes only when {condition}."
            return f"No answer is graded: a case passes when {condition}."
    return ""
