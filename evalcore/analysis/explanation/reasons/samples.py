"""Choosing the cases to propose themes from, and the other cases to confirm them on."""

from typing import NamedTuple

import numpy as np

from evalcore.analysis.explanation.halves import split_in_halves
from evalcore.analysis.explanation.reasons.confirming import corrected_p_values
from evalcore.analysis.pairing import Pairing
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.records.text import count
from evalcore.records.themes import MAX_THEMES, Positions
from evalcore.stats.fisher import fisher_test
from evalcore.stats.intervals import ALPHA, Ints
from evalcore.store import Store

DEFAULT_SAMPLE = 100
MAX_SAMPLE = 5_000
MIN_FAILURES = 10


class Sample(NamedTuple):
    """Cases in random order. No case is in both lists, and nor are two related ones."""

    searched: list[Positions]
    held_out: list[Positions]


def sample_of_pairs(pairing: Pairing, clusters: Ints | None, size: int, attempt: int) -> Sample:
    """Take the searched half, and `size` pairs of the held-out half, without identical answers.

    Raises:
        EvalcoreError: If the pairs are so few that no theme could be confirmed on them.
    """
    halves = split_in_halves(pairing, clusters)
    differs = ~pairing.same_answers
    searched = halves.searched[differs[halves.searched]]
    available = halves.held_out[differs[halves.held_out]]
    held_out = available[:size]

    def unrelated(indexes: Ints) -> int:
        return len(indexes if halves.groups is None else np.unique(halves.groups[indexes]))

    needed = 1
    while not _could_confirm(2 * 0.5**needed, attempt):
        needed += 1
    if unrelated(available) < needed or not len(searched):
        raise EvalcoreError(
            f"There are too few pairs to confirm any reason. It takes about {2 * needed} unrelated "
            "cases whose two answers differ, half to search and half to confirm on, and these runs "
            f"have {unrelated(searched) + unrelated(available):,}."
        )
    if unrelated(held_out) < needed:
        raise EvalcoreError(
            f"A sample of {count(size, 'pair')} is too small to confirm any reason. It needs at "
            f"least {needed} unrelated pairs, and {DEFAULT_SAMPLE} is usual."
        )

    def positions(indexes: Ints) -> list[Positions]:
        of_a, of_b = pairing.positions_a[indexes], pairing.positions_b[indexes]
        return list(zip(of_a.tolist(), of_b.tolist(), strict=True))

    return Sample(positions(searched), positions(held_out))


def sample_of_failures(store: Store, run: Run, size: int, attempt: int) -> Sample:
    """Take half of a run's failures to search, and `size` of its other failures and its passes.

    Only the first answer to each case counts, and only one copy of a repeated question.

    Raises:
        EvalcoreError: If the failures or the passes are so few that no theme could be confirmed.
    """
    order = store.texts.shuffled_positions(run)["position"]
    results = store.texts.first_results(run)
    failed = results["position"][results["status"] == "failed"]
    passed = results["position"][results["status"] == "passed"]
    order = order[np.isin(order, failed) | np.isin(order, passed)]
    if not len(order):
        raise EvalcoreError(f"Run {run.id} has no scores, so none of its answers is a failure.")
    questions = store.queries.questions(run)
    if questions is not None:
        _, first_copies = np.unique(questions[order], return_index=True)
        order = order[np.sort(first_copies)]
    failures, passes = order[np.isin(order, failed)], order[np.isin(order, passed)]
    if not len(failed):
        raise EvalcoreError(f"Run {run.id} has no failures, so there are no kinds to find.")
    if len(failures) < MIN_FAILURES:
        raise EvalcoreError(
            f"Run {run.id} fails on {count(len(failures), 'distinct case')}, and it takes "
            f"{MIN_FAILURES} to find and confirm a kind of failure. So few are best read one by one."
        )
    searched, others = failures[1::2], failures[::2]
    if not _could_tell_apart(min(len(others), MAX_SAMPLE), min(len(passes), MAX_SAMPLE), attempt):
        raise EvalcoreError(
            f"Run {run.id} passes {count(len(passes), 'distinct case')} and fails "
            f"{len(failures):,}. A kind of failure is confirmed by being more common among failures "
            "than among passes, and these are too few to show that."
        )
    # The two groups are of equal size, unless one is too small to fill its half of the sample.
    others = others[: max(size // 2, size - len(passes))]
    passes = passes[: size - len(others)]
    if not _could_tell_apart(len(others), len(passes), attempt):
        raise EvalcoreError(
            f"A sample of {count(size, 'answer')} is too small to confirm any kind of failure. "
            "Ask for more."
        )
    held_out = order[np.isin(order, others) | np.isin(order, passes)]
    return Sample([(at,) for at in searched.tolist()], [(at,) for at in held_out.tolist()])


def _could_tell_apart(failures: int, passes: int, attempt: int) -> bool:
    return _could_confirm(fisher_test(failures, failures, 0, passes), attempt)


def _could_confirm(lowest_p_value: float, attempt: int) -> bool:
    """Return whether a theme with this p-value would be confirmed among the most themes allowed."""
    p_values = [lowest_p_value] + [1.0] * (MAX_THEMES - 1)
    return corrected_p_values(p_values, attempt)[0] < ALPHA
