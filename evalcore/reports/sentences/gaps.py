"""Writing a second gap beside a verdict, so that both read in the same direction."""

from typing import Literal

from evalcore.analysis.comparison_records import Gap, Preferences
from evalcore.records.base import Interval
from evalcore.records.text import count
from evalcore.reports.notation import Notation


def gap_text(gap: Gap, model_a: str, model_b: str, winner: Literal["a", "b"] | None) -> str:
    """Give both values and their gap. As in a verdict, the winner comes first, or else B does."""
    assert gap.ci
    write = Notation(gap.units)
    first, first_value, second, second_value = model_b, gap.b, model_a, gap.a
    difference, (low, high) = gap.difference, gap.ci
    if winner == "a":
        first, first_value, second, second_value = model_a, gap.a, model_b, gap.b
        difference, low, high = -difference, -high, -low
    if winner and low > 0:
        size = f"a lead of {write.size(difference)}"
        interval = f"{write.size(low)} to {write.size(high)}"
    else:
        size, interval = f"a gap of {write.gap(difference)}", write.gaps((low, high))
    return (
        f"{first} has {write.value(first_value)} against {write.value(second_value)}{write.basis} "
        f"for {second} over {count(gap.paired_cases, 'case')}, {size}{write.points} "
        f"(95% interval {interval})"
    )


def stated_win_rate(
    votes: Preferences, model_a: str, model_b: str, winner: Literal["a", "b"] | None
) -> tuple[str, float | None, Interval | None]:
    """The model that a verdict on votes speaks of, with its win rate and the interval of that."""
    if winner == "a" and votes.win_rate_b is not None and votes.ci:
        return model_a, 1 - votes.win_rate_b, (1 - votes.ci[1], 1 - votes.ci[0])
    return model_b, votes.win_rate_b, votes.ci
