"""Holding each grader against all the reviewers, and choosing the one that the headline is about."""

from collections.abc import Sequence

from evalcore.analysis.pair_votes import PairVotes
from evalcore.analysis.raters import LabelNumbers
from evalcore.analysis.review_panel import Panel, level_of, opposed_camps
from evalcore.analysis.trust_records import GraderCheck, TrustLevel
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import find_name, listing, quoted
from evalcore.records.votes import PREFERENCE

_UNDECIDED: tuple[TrustLevel, ...] = ("unchecked", "too few", "too alike")


def grader_check(panel: Panel, name: str, grades: LabelNumbers) -> GraderCheck:
    """Hold one grader's labels against a panel's."""
    together = panel.together_with(name, grades)
    camps = opposed_camps({each.raters[0]: each for each in panel.each_with(name, grades)})
    is_divided = together is not None and (panel.is_divided or camps is not None)
    return GraderCheck(
        name=name,
        basis=panel.basis,
        level="divided" if is_divided else level_of(together),
        agreement=together,
        among_people=panel.among_themselves,
        camps=None if panel.is_divided else camps,
    )


def with_failures(votes: PairVotes, check: GraderCheck) -> GraderCheck:
    """Add how often a pairwise judge voted, and how often it failed."""
    if check.name not in votes.judges:
        return check
    cast = votes.judges[check.name].values()
    causes = [vote.note for vote in cast if vote.choice not in PREFERENCE]
    check = check.replace(
        votes=len(cast) - len(causes),
        failures=len(causes),
        failure=next(filter(None, causes), None),
    )
    if check.level == "trusted" and check.fails_often:
        return check.replace(level="partly")
    return check


def find_grader(wanted: str, graders: Sequence[GraderCheck]) -> str:
    """Return a grader's exact name, or raise an EvalcoreError that lists them."""
    names = list(dict.fromkeys(check.name for check in graders))
    if name := find_name(wanted, names):
        return name
    known = f" The judge can be {listing(names)}." if names else ""
    raise EvalcoreError(f"There is no judge {quoted(wanted)} to check on these answers.{known}")


def main_check(checks: Sequence[GraderCheck], judge: str | None) -> GraderCheck | None:
    """Choose the grader that is asked for, or else the first that enough reviews bear on.

    So a judge that failed, or saw only a few pairs, does not hide the others.
    """
    if judge:
        return next((check for check in checks if check.name == judge), None)
    for check in checks:
        if check.level not in ("unchecked", "too few"):
            return check
    return max((check for check in checks if check.agreement), key=_reviews, default=None)


def _reviews(check: GraderCheck) -> int:
    return check.agreement.n if check.agreement else 0


def headline_checks(checks: Sequence[GraderCheck]) -> list[GraderCheck]:
    """Choose between the check by choices and that by marks, or keep both if they are opposed."""
    ranked = sorted(checks, key=lambda check: (check.level in _UNDECIDED, -_reviews(check)))
    are_opposed = {check.level for check in ranked} == {"trusted", "distrusted"}
    return ranked if are_opposed else ranked[:1]


def overall_level(checks: Sequence[GraderCheck], *, is_ungraded: bool) -> TrustLevel:
    """Return what the `headline_checks` show together."""
    if not checks:
        return "ungraded" if is_ungraded else "unchecked"
    return "partly" if len(checks) > 1 else checks[0].level
