"""Sentences about a file of votes."""

from evalcore.analysis.raters import VoteFigures
from evalcore.records.text import count

VOTES_WITHOUT_TEXTS = (
    "These votes come without their questions and answers, so they count in no comparison of runs. "
    "For that, add those columns to the file, and import it again."
)


def describe_vote_figures(figures: VoteFigures) -> VoteFigures:
    """Return the figures of a file of votes with their notes."""
    notes = [
        f"No ratings for {rater}: some models never meet, even through others."
        for rater in figures.unrated
    ]
    if figures.pooled_raters:
        notes.append(
            f"The file has votes by {figures.pooled_raters:,} people, who are shown together. "
            "Agreement with a judge uses the first person's vote on each pair."
        )
    return figures.replace(notes=tuple(notes))


def already_here_note(skipped: int, total: int) -> str:
    """Say how many of a file's votes were not stored, because the workspace has them."""
    if skipped == total:
        return (
            "Nothing was added or changed: these raters' votes on these answers are already in "
            "this workspace."
        )
    return (
        f"Added {total - skipped:,} of the file's {count(total, 'vote')}. For the rest, this "
        "workspace already has the same rater's vote on the same answers, and keeps it."
    )


def matched_by_id_note(*, is_matched: bool) -> str:
    """Say what became of the votes of an export that holds no hashes of its answers."""
    opening = "This export does not identify its answers"
    if is_matched:
        return (
            f"{opening}, so its votes were matched to runs by model and case id. If a model has "
            "answered again since the export, delete these votes."
        )
    return (
        f"{opening}, and no single set of answers here has its models and case ids. Its votes "
        "therefore count for no run. Download them again where they were cast, and import that file."
    )


def unmatched_note(unmatched: int, total: int) -> str:
    """Say how many votes are on answers that no run has."""
    return (
        f"No run here has the question and the answers of {unmatched:,} of {count(total, 'vote')}. "
        "For those to count in a comparison, add the answers, and then import this file again."
    )
