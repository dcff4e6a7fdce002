"""Phrases that say when a figure rests on a random sample of a dataset."""

from evalcore.records.sampling import RandomSample
from evalcore.records.text import count


def sample_text(sample: RandomSample) -> str:
    """Return, for example, "a random 200 of 1,319 cases"."""
    return f"a random {sample.cases:,} of {count(sample.of, 'case')}"


def with_sample(verdict: str, sample: RandomSample | None) -> str:
    """Add to a verdict the sample that it rests on, if there is one."""
    if sample is None:
        return verdict
    return f"{verdict} This rests on {sample_text(sample)}."


def extended_note(sample: RandomSample) -> str:
    """Say why the interval of a gap is wider in a sample that has been extended."""
    times = "once" if sample.extensions == 1 else f"{sample.extensions} times"
    return (
        f"The sample was extended {times}. Each look at a result is another chance of a false "
        "winner, so the intervals of gaps are wider. The whole dataset gets the usual ones."
    )
