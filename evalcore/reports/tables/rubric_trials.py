"""The table that sets the judges of a trial side by side."""

from evalcore.analysis.rubric_trial.records import JudgeFigures, TrialResult
from evalcore.analysis.trust_records import TrustLevel
from evalcore.records.text import dollars, duration, percent, percent_range
from evalcore.reports.sentences.agreement_changes import kappa_text
from evalcore.reports.tables.table import TextTable

_GOOD_ENOUGH: dict[TrustLevel, str] = {
    "trusted": "yes",
    "partly": "not confirmed",
    "distrusted": "no",
    "too few": "too few labels",
    "too alike": "labels too alike",
}


def judges_table(result: TrialResult) -> TextTable:
    """Return each judge's agreement with people, its cost and its latency."""
    header = [
        "Judge",
        "Good enough",
        "Agreement",
        "95% interval",
        "Kappa",
        "No verdict",
        "1,000 answers" if result.basis == "marks" else "1,000 pairs",
        "Median time",
    ]
    return TextTable("Judges under this draft", header, [_row(judge) for judge in result.judges])


def _row(judge: JudgeFigures) -> list[str]:
    agreement = judge.agreement
    return [
        judge.name,
        _GOOD_ENOUGH.get(judge.level, "cannot tell"),
        percent(agreement.agreement),
        percent_range(agreement.ci),
        kappa_text(agreement.kappa),
        f"{judge.without_verdict:,} of {judge.without_verdict + agreement.labels:,}",
        "free" if judge.usd_per_thousand == 0 else dollars(judge.usd_per_thousand),
        duration(judge.latency_ms),
    ]
