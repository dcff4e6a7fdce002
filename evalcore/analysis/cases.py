"""Choosing and reading the cases behind a comparison or a run, a page at a time."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from evalcore.analysis.metrics import SCORE, resolve_metric
from evalcore.analysis.pairing import Pairing, Show
from evalcore.analysis.slices import groups_of
from evalcore.records.datasets import Case
from evalcore.records.results import Result

Order = Literal["dataset", "worst first", "best first"]
MAX_DIFF_WORDS = 3000


@dataclass(frozen=True)
class CasePair:
    """A case with each run's results, one for each repeat."""

    case: Case
    a: list[Result]
    b: list[Result]


def select(
    pairing: Pairing,
    show: Show = "all",
    *,
    within: tuple[str, str] | None = None,
    search: str = "",
    order: Order = "dataset",
    case_id: str | None = None,
) -> list[int]:
    """The indexes, into the pairing, of the cases that match. `within` is a slice's column and value."""
    queries, mask = pairing.store.queries, pairing.mask(show)
    if case_id:
        return [
            int(at)
            for at in np.flatnonzero(pairing.in_a == queries.position_of(pairing.a, case_id))
        ]
    if within:
        mask = mask & groups_of(pairing, within[0]).get(within[1], False)
    if search:
        found = queries.search([pairing.a, pairing.b], search)
        in_a, in_b = (
            found["position"][found["run_id"] == int(run.results_id)]
            for run in (pairing.a, pairing.b)
        )
        mask = mask & (np.isin(pairing.in_a, in_a) | np.isin(pairing.in_b, in_b))
    chosen = np.flatnonzero(mask)
    if order != "dataset":
        a, b = pairing.values(resolve_metric(pairing.a, pairing.b, SCORE)[0])
        gaps = (b - a)[chosen] * (1 if order == "worst first" else -1)
        chosen = chosen[np.argsort(gaps, kind="stable")]
    return list(chosen.tolist())


def read_pairs(pairing: Pairing, indexes: Sequence[int]) -> list[CasePair]:
    """The texts and scores of a few cases."""
    store = pairing.store
    in_a, in_b = ([int(own[at]) for at in indexes] for own in (pairing.in_a, pairing.in_b))
    with store.database.read():
        cases = store.datasets.at(pairing.a.dataset, in_a, outputs=False)
        a, b = (
            store.results.at(pairing.a, in_a),
            store.results.at(pairing.b, in_b),
        )
    return [
        CasePair(case, a.get(x, []), b.get(y, []))
        for case, x, y in zip(cases, in_a, in_b, strict=True)
    ]


def word_diff(a: str, b: str) -> tuple[list[tuple[str, bool]], list[tuple[str, bool]]]:
    """Each text in pieces, with whether the other lacks that piece. Very long texts' ends are unmarked."""
    sides = [re.findall(r"\s+|\w+|[^\w\s]", text) for text in (a, b)]
    heads = [words[:MAX_DIFF_WORDS] for words in sides]
    left, right = [], []
    for kind, a0, a1, b0, b1 in difflib.SequenceMatcher(
        str.isspace, heads[0], heads[1], autojunk=False
    ).get_opcodes():
        left.append(("".join(heads[0][a0:a1]), kind != "equal"))
        right.append(("".join(heads[1][b0:b1]), kind != "equal"))
    tails = [("".join(words[MAX_DIFF_WORDS:]), False) for words in sides]
    return [*left, tails[0]], [*right, tails[1]]
