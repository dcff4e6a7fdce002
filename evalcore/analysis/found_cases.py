"""The cases behind a finding, which the table of cases can be narrowed to."""

from collections.abc import Callable
from dataclasses import dataclass

from evalcore.stats.intervals import Ints

Span = tuple[int, int]
"""The start and the end of a piece of a text."""


@dataclass(frozen=True)
class FoundCases:
    """The cases that have a trait, a topic, a theme or a wrong field."""

    name: str
    """What a reader calls the finding."""
    positions: Ints
    """The cases' positions in the first run's dataset."""
    sample_size: int | None = None
    """The number of cases that were looked through, if that was not all of them."""
    spans: Callable[[str], list[Span]] | None = None
    """Finds the pieces of an answer that show the finding, in order and without overlaps."""
