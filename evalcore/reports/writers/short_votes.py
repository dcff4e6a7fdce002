"""The votes on example cases as a nested list, for the formats that cannot scroll."""

from collections.abc import Iterator
from typing import NamedTuple

from evalcore.records.text import clip
from evalcore.reports.sections import CaseTable

_NOTE_CHARS = 400


class ListItem(NamedTuple):
    """One line of a nested list. The outermost items have the depth 0."""

    depth: int
    text: str


def short_vote_lines(cases: CaseTable) -> Iterator[ListItem]:
    """Yield each case that has votes, then each vote, then its shortened reasons or note."""
    for row, votes in zip(cases.table.rows, cases.votes, strict=True):
        if votes:
            yield ListItem(0, f"Case {clip(row[0])}")
        for vote, notes in votes:
            yield ListItem(1, clip(vote, _NOTE_CHARS))
            for title, note in notes:
                yield ListItem(2, clip(f"{title}: {note}", len(title) + _NOTE_CHARS))
