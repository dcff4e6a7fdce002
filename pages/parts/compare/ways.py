"""The three ways to a verdict on answers that nothing scores: people, a judge, or both."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, NoReturn

import streamlit as st

from evalcore.analysis.metrics import PREFERENCE_METRIC, default_metric
from evalcore.records.runs import Run
from pages.common.navigation import go

Way = Literal["review", "judge", "both"]
REVIEW_LABEL = "Review them myself"


class _Offer(NamedTuple):
    """A way's button, and the sentence below it."""

    label: str
    icon: str
    sentence: str


_OFFERS: dict[Way, _Offer] = {
    "review": _Offer(
        REVIEW_LABEL,
        ":material/rate_review:",
        "You pick the better answer, with no names shown and no key needed, until you are told "
        "that you can stop.",
    ),
    "judge": _Offer(
        "Ask a judge",
        ":material/gavel:",
        "A model of your choice picks the better answer, and you see the cost before it starts.",
    ),
    "both": _Offer(
        "Both",
        ":material/group:",
        "A judge reads every pair and you a random few, so the verdict is yours in fewer votes.",
    ),
}


def choose(*, stands_out: bool = True) -> Way | None:
    """Draw a button for each way, and return the way whose button was pressed."""
    chosen = None
    for column, (way, offer) in zip(st.columns(3), _OFFERS.items(), strict=True):
        kind: Literal["primary", "secondary"] = "primary" if stands_out else "secondary"
        if column.button(offer.label, icon=offer.icon, type=kind, width="stretch"):
            chosen = way
        column.caption(offer.sentence)
    return chosen


def offer(runs: Sequence[Run]) -> None:
    """Offer the three ways for stored runs, and take the one that is chosen."""
    if way := choose():
        take(way, runs)


def take(way: Way, runs: Sequence[Run]) -> NoReturn:
    """Open the page on which a way begins. One run alone can only be reviewed."""
    ids = [run.id for run in runs]
    pair = dict(zip("ab", ids, strict=False))
    if default_metric(runs) != PREFERENCE_METRIC:
        pair["metric"] = PREFERENCE_METRIC  # Otherwise their scores would give the verdict.
    if way == "review":
        go("review", **(pair if len(runs) == 2 else {"runs": ",".join(ids)}))
    then = {"then": "review"} if way == "both" else {}
    if len(runs) == 2:
        go("compare", **pair, tab="pairwise", **then)
    go(
        "leaderboard",
        dataset=runs[0].dataset.ref,
        run=",".join(ids),
        metric=PREFERENCE_METRIC,
        ask="judge",
        **then,
    )
