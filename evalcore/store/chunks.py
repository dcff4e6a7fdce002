"""Splitting work into chunks by size, so that long texts take no more memory than short ones."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

CHUNK_CHARS = 8_000_000
"""About how many characters are read or written at a time."""
LEAST_CHARS = 4000
"""What even the shortest item counts as, which makes a chunk at most 2,000 items."""


def in_chunks(
    items: Iterable[Item], chars_of: Callable[[Item], int], times: int = 1
) -> Iterator[list[Item]]:
    """The items in order, in lists that end as soon as they hold `CHUNK_CHARS` so many times."""
    chunk: list[Item] = []
    chars = 0
    for item in items:
        chunk.append(item)
        chars += max(LEAST_CHARS, chars_of(item))
        if chars >= times * CHUNK_CHARS:
            yield chunk
            chunk, chars = [], 0
    if chunk:
        yield chunk
