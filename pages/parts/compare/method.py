"""How a comparison is worked out, in words for a reader who is no statistician."""

from evalcore.analysis.comparison_records import Comparison

_SCORES = """
Both models are scored on the same cases, and each case's difference is taken, so that hard cases
weigh on both alike. The **95% interval** is the range of true gaps that fit these cases. If it
spans zero, neither model is called better.

The interval is a paired t interval, padded with one imagined win and one imagined loss so that
few or all-equal cases never look certain. A run that could stop early gets a betting interval,
which stays valid whenever one stops.
"""
_VOTES = """
Each pair of answers is won by one model, or tied. A model's **win rate** is its share of the pairs,
with a tie as half, so 50% is even. The **95% interval** is the range of true win rates that fit
these votes. If it spans 50%, neither model is called better.

**People** see the pairs in a random order, without the models' names. Their interval stays valid
however often they look, so they may stop once it is clear. Several people's votes on one pair are
averaged.

**A judge** reads each pair in both orders. If its choice changes with the order, the pair is
**flipped**, and counts as a tie. A failed call is left out.

**With both**, the verdict is people's. The judge's votes on the other pairs narrow the interval,
and its bias is measured on the pairs that both saw, and taken off. So the win rate can differ a
little from the counts, which are people's own.

**At equal length** is an estimate of the win rate if neither answer were longer.
"""
_SLICES = """
**Slices** are the groups in your columns, and short, middling and long inputs. Try enough slices
and one looks odd by luck, so a slice is called real only after Holm's correction for the number
tried. Their drawn intervals are not corrected. The verdict names a slice only if it also differs
from the other cases.

**Repeated questions** count as one, however many rows ask them.
"""
_TUNING = """
**Tuned cases** are those that were looked at in the playground before a prompt first ran, which then
does better on them than on new cases. Leaving them out is not enough if they were a run's failures,
because only the cases that it passed remain. So the gap is worked out over all cases, without the
tuned ones, and with the picked failures counted as still failing. The interval takes the result
that is least kind to the tuned run.
"""


def method_text(comparison: Comparison) -> str:
    """Return the explanation that suits a comparison's metric, as Markdown."""
    text = (_VOTES if comparison.preference else _SCORES) + _SLICES
    return text + _TUNING if comparison.tuned else text
