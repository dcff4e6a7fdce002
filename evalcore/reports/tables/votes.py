"""Tables about votes and raters."""

from collections.abc import Sequence

from evalcore.analysis.battles import ModelRating
from evalcore.analysis.corrected_estimates import Corrected
from evalcore.analysis.raters import MARK_LABELS, Agreement, PairFigures
from evalcore.analysis.trust_records import GraderCheck, TrustLevel
from evalcore.records.base import Interval
from evalcore.reports.figures import number, number_range, percent, percent_range, with_interval
from evalcore.reports.notation import Notation
from evalcore.reports.tables.table import TextTable

_LEVEL_TITLES: dict[TrustLevel, str] = {
    "unchecked": "Not checked yet",
    "too few": "Too few reviews",
    "too alike": "Reviews too alike",
    "divided": "Reviewers disagree",
    "trusted": "Can be trusted",
    "partly": "Partly confirmed",
    "distrusted": "Do not trust",
}


def votes_table(pairs: Sequence[PairFigures]) -> TextTable:
    """Tabulate each rater's votes between each two models."""
    header = [
        "Rater",
        "A",
        "B",
        "A wins",
        "B wins",
        "Ties",
        "Unreadable",
        "B's win rate",
        "95% interval",
    ]
    rows = [
        [
            pair.rater,
            pair.a,
            pair.b,
            number(pair.wins_a),
            number(pair.wins_b),
            number(pair.ties),
            number(pair.unreadable),
            percent(pair.win_rate_b),
            percent_range(pair.ci),
        ]
        for pair in pairs
    ]
    return TextTable("Votes", header, rows)


def agreement_table(agreements: Sequence[Agreement], title: str = "Agreement") -> TextTable:
    """Tabulate the agreement and kappa of pairs of raters."""
    rows = [[raters_text(each), *_agreement_cells(each)] for each in agreements]
    return TextTable(title, ["Raters", "Items", "Agreement", "Kappa", "95% interval"], rows)


def raters_text(agreement: Agreement) -> str:
    """Name two raters, and say so if they marked single answers."""
    names = " and ".join(agreement.raters)
    return f"{names} (marks)" if agreement.labels == MARK_LABELS else names


def graders_table(checks: Sequence[GraderCheck]) -> TextTable:
    """Tabulate how far each judge, scorer and score agrees with all the reviewers together."""
    header = ["Judge", "Checked by", "Reviews", "Agreement", "Kappa", "95% interval", "Result"]
    has_pairwise_judge = any(check.votes is not None for check in checks)
    if has_pairwise_judge:
        header += ["Pairs judged", "Failed"]
    rows = []
    for check in checks:
        figures = (
            _agreement_cells(check.agreement)
            if check.agreement
            else [number(0), *[number(None)] * 3]
        )
        result = "Failed" if check.failures and not check.votes else _LEVEL_TITLES[check.level]
        row = [check.name, check.basis.capitalize(), *figures, result]
        if has_pairwise_judge:
            row += [number(check.votes), number(None if check.votes is None else check.failures)]
        rows.append(row)
    return TextTable("Each judge and all the reviewers", header, rows)


def _agreement_cells(agreement: Agreement) -> list[str]:
    return [
        number(agreement.n),
        percent(agreement.observed),
        number(agreement.kappa, ".2f"),
        number_range(agreement.kappa_ci, ".2f"),
    ]


def confusion_table(agreement: Agreement) -> TextTable:
    """Tabulate how often each label of one rater met each label of the other."""
    first, second = agreement.raters
    header = [" "] + [f"{second}: {label}" for label in agreement.labels]
    rows = []
    for label, counts in zip(agreement.labels, agreement.confusion, strict=True):
        rows.append([f"{first}: {label}"] + [number(items) for items in counts])
    return TextTable(f"{first} and {second}", header, rows)


def corrected_table(figures: Sequence[Corrected]) -> TextTable:
    """Tabulate the automatic grading's figures beside those that people's reviews correct them to."""
    header = [
        "Figure",
        "Automatic grading (95% interval)",
        "Corrected by people (95% interval)",
        "Reviews",
    ]
    rows = [
        [
            figure.what,
            _estimate_text(figure.judge, figure.judge_ci, is_gap=figure.is_gap),
            _estimate_text(figure.corrected, figure.corrected_ci, is_gap=figure.is_gap),
            number(figure.reviews),
        ]
        for figure in figures
    ]
    return TextTable("Corrected figures", header, rows)


def ranks_text(ranks: tuple[int, int]) -> str:
    """Write a rank, or a range of ranks."""
    best, worst = ranks
    return number(best) if best == worst else f"{best} to {worst}"


def ratings_table(ratings: Sequence[ModelRating]) -> TextTable:
    """Tabulate Bradley-Terry ratings."""
    header = ["Rater", "Model", "Rating", "95% interval", "Rank"]
    rows = [
        [
            rating.rater,
            rating.model,
            number(rating.rating, ".0f"),
            number_range(rating.ci, ".0f"),
            ranks_text(rating.ranks),
        ]
        for rating in ratings
    ]
    return TextTable("Ratings from votes", header, rows)


def _estimate_text(value: float, ci: Interval | None, *, is_gap: bool) -> str:
    write = Notation()
    if is_gap:
        return with_interval(write.gap(value), write.gaps(ci))
    return with_interval(percent(value), percent_range(ci))
