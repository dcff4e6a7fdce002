"""Tables about votes and raters."""

from collections.abc import Sequence

from evalcore.analysis.raters import Agreement, ModelRating, PairFigures
from evalcore.records.text import (
    UNKNOWN,
    percent,
    percent_range,
)
from evalcore.reports.tables.table import TextTable, number


def votes_table(pairs: Sequence[PairFigures]) -> TextTable:
    """Each rater's votes between two models."""
    rows = [
        [
            p.rater,
            p.a,
            p.b,
            *map(number, (p.wins_a, p.wins_b, p.ties, p.unreadable)),
            percent(p.win_rate_b),
            percent_range(p.ci),
        ]
        for p in pairs
    ]
    return TextTable(
        "Votes",
        [
            "Rater",
            "A",
            "B",
            "A wins",
            "B wins",
            "Ties",
            "Unreadable",
            "B's win rate",
            "95% interval",
        ],
        rows,
    )


def agreement_table(agreements: Sequence[Agreement], title: str = "Agreement") -> TextTable:
    """Agreement and kappa for pairs of raters."""
    rows = [
        [
            " and ".join(a.raters),
            number(a.n),
            percent(a.observed),
            number(a.kappa, ".2f"),
            " to ".join(f"{x:.2f}" for x in a.kappa_ci or ()) or UNKNOWN,
        ]
        for a in agreements
    ]
    return TextTable(title, ["Raters", "Items", "Agreement", "Kappa", "95% interval"], rows)


def confusion_table(a: Agreement) -> TextTable:
    """Where two raters part."""
    rows = [
        [f"{a.raters[0]}: {label}", *map(number, row)]
        for label, row in zip(a.labels, a.confusion, strict=True)
    ]
    return TextTable(
        " and ".join(a.raters), [" ", *(f"{a.raters[1]}: {label}" for label in a.labels)], rows
    )


def ranks_text(ranks: tuple[int, int]) -> str:
    """A rank, or a range of them."""
    return str(ranks[0]) if ranks[0] == ranks[1] else f"{ranks[0]} to {ranks[1]}"


def ratings_table(ratings: Sequence[ModelRating]) -> TextTable:
    """Bradley-Terry ratings."""
    rows = [
        [
            r.rater,
            r.model,
            f"{r.rating:.0f}",
            f"{r.ci[0]:.0f} to {r.ci[1]:.0f}",
            ranks_text(r.ranks),
        ]
        for r in ratings
    ]
    return TextTable(
        "Ratings from votes", ["Rater", "Model", "Rating", "95% interval", "Rank"], rows
    )
