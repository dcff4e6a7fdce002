"""Sentences about a list of runs."""

from evalcore.records.periods import Period
from evalcore.records.text import count


def filtered_text(shown: int, total: int, period: Period) -> str:
    """Say how many runs pass the filters, and how the dates among those were read."""
    text = f"The filters leave {f'{shown:,}' if shown else 'none'} of {count(total, 'run')}."
    return f"{text} The dates go {period.text}." if period.text else text


def several_datasets_text(runs: int, datasets: int) -> str:
    """Say why runs have no verdict in common."""
    return (
        f"These {runs:,} runs are on {datasets:,} different datasets, so they are not ranked "
        "together. Each dataset has a verdict of its own."
    )
