"""The votes on a case, as its card shows them."""

from collections.abc import Sequence
from typing import NamedTuple

from evalcore.analysis.cases import CaseVotes
from evalcore.records.votes import Vote
from evalcore.reports.sentences.case_votes import mark_text, vote_notes, vote_text
from pages.common import hints


class VoteLine(NamedTuple):
    """One vote, as cards.html draws it.

    Attributes:
        text: Who voted, and what they chose.
        colour: The colour of the model that they chose, if they chose one.
        badge: A warning in a few words, or nothing.
        notes: The reasons, the note or the cause of a failure, each as its title and its text.
    """

    text: str
    colour: str | None
    badge: str
    notes: Sequence[tuple[str, str]]


def vote_lines(
    votes: CaseVotes, models: Sequence[str], colours: Sequence[str | None]
) -> list[VoteLine]:
    """Describe every choice and mark. `models` and `colours` are those of A and of B."""
    colour_of = {"a": colours[0], "b": colours[1]}
    lines = []
    for vote in votes.choices:
        notes = vote_notes(vote, *models)
        if vote.choice == "unreadable":  # Only a cause is a message of ours.
            notes = [(title, hints.reworded(cause)) for title, cause in notes]
        text = vote_text(vote, *models)
        lines.append(VoteLine(text, colour_of.get(vote.choice), _badge(vote), notes))
    for model, marks in zip(models, (votes.marks_on_a, votes.marks_on_b), strict=True):
        for mark in marks:
            notes = [("Note", mark.note)] if mark.note else []
            lines.append(VoteLine(mark_text(mark, model), None, "", notes))
    return lines


def _badge(vote: Vote) -> str:
    if vote.choice == "unreadable":
        return "failed" if vote.note else ""
    if vote.flagged:
        return "an answer addresses its judge"
    return "flipped" if vote.flipped else ""
