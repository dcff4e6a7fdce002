"""Splitting two runs' pairs of answers into a half to search, and a half to confirm on."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evalcore.analysis.pairing import Pairing
from evalcore.stats.intervals import Ints, Mask

MAX_PAIRS = 2_000
MAX_CHARS = 8_000_000
MIN_PAIRS = 100
"""A sample has up to `MAX_PAIRS`. Long answers make it smaller, but not smaller than this."""


class TextPairs(NamedTuple):
    """Some pairs of answers. Every field has an entry for each pair."""

    indexes: Ints
    """The cases' indexes in the pairing."""
    a: list[str]
    b: list[str]
    groups: Ints | None
    """A number shared by the pairs that a user calls related. None if there are none."""


@dataclass(frozen=True)
class Halves:
    """The indexes of the cases that both runs answered, in two halves and in random order.

    The split depends on the cases alone, so it is the same each time, and with A and B exchanged.
    Of a repeated question there is one copy, and related cases are in the same half. The start of
    either half is a random sample of it.
    """

    pairing: Pairing
    searched: Ints
    held_out: Ints
    groups: Ints | None
    """For each case of the pairing, a number that it shares with related cases."""
    chars: Ints
    """For each case of the pairing, the length of its two answers together."""
    copies: int
    """The number of pairs that are left out because they repeat a question."""

    @property
    def size(self) -> int:
        """The number of pairs in both halves."""
        return len(self.searched) + len(self.held_out)

    def start_of(self, indexes: Ints, share: float = 0.5) -> Ints:
        """Return as many of the first indexes as fit in a share of the limits on a sample."""
        return indexes[: sample_size(self.chars[indexes], share)]

    def read(self, indexes: Ints) -> TextPairs:
        """Read the two answers of some cases. With repeats, they are the first of each run."""
        texts = self.pairing.store.texts
        with self.pairing.store.database.read():
            a, b = (texts.answers(run, at[indexes].tolist()) for run, at in self.pairing.sides)
        return TextPairs(indexes, a, b, None if self.groups is None else self.groups[indexes])


def sample_size(chars: Ints, share: float = 1) -> int:
    """Return how many of the first cases, of these lengths, fit in a share of a sample's limits."""
    fitting = int((np.cumsum(chars) <= MAX_CHARS * share).sum())
    return int(np.clip(fitting, MIN_PAIRS * share, MAX_PAIRS * share))


def shuffled_indexes(pairing: Pairing) -> Ints:
    """Return the index of every case of a pairing, in a random order that the cases fix."""
    positions = pairing.store.texts.shuffled_positions(pairing.a)["position"]
    shared = positions[np.isin(positions, pairing.positions_a)]
    indexes: Ints = np.searchsorted(pairing.positions_a, shared)
    return indexes


def split_in_halves(pairing: Pairing, clusters: Ints | None = None) -> Halves:
    """Split the cases that both runs answered. `clusters` numbers those that a user calls related."""
    is_answered, chars = _answered(pairing)
    order = shuffled_indexes(pairing)
    order = order[is_answered[order]]
    answered = len(order)
    if pairing.questions is not None:
        # The copies of one question would otherwise outweigh many different ones.
        order = order[np.sort(np.unique(pairing.questions[order], return_index=True)[1])]
    turns = np.arange(len(order))
    if clusters is not None:
        # A group takes one turn, when its first case comes up.
        _, first_turns, members = np.unique(clusters[order], return_index=True, return_inverse=True)
        turns = np.argsort(np.argsort(first_turns))[members]
    return Halves(
        pairing,
        order[turns % 2 == 0],
        order[turns % 2 == 1],
        clusters,
        chars,
        answered - len(order),
    )


def _answered(pairing: Pairing) -> tuple[Mask, Ints]:
    """Return which cases both runs answered, and the length of the two answers together."""
    is_answered = np.full(pairing.size, pairing.a.has_text and pairing.b.has_text)
    chars = np.zeros(pairing.size, dtype=np.int64)
    for run, positions in pairing.sides:
        sizes = pairing.store.texts.answer_sizes(run)
        by_position = np.full(run.dataset.size, -1)
        by_position[sizes["position"]] = sizes["chars"]
        is_answered &= by_position[positions] >= 0
        chars += np.maximum(by_position[positions], 0)
    return is_answered, chars
