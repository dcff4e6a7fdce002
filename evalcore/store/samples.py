"""Which cases of its dataset a run covers, and in which order it takes them."""

from collections.abc import Sequence
from itertools import pairwise

from evalcore.records.runs import Run
from evalcore.records.sampling import drawn_from
from evalcore.store.datasets import DatasetStore

_JUDGE_SEED = "judge sample"


def drawn_positions(datasets: DatasetStore, run: Run) -> Sequence[int]:
    """Return the positions of the cases that a run's limit draws, in the order of the draw."""
    if not run.spec.began_as_sample:
        return range(run.dataset.size)
    return drawn_from(datasets.sample_order(run.dataset), run.spec)


def judged_positions(datasets: DatasetStore, run: Run) -> set[int] | None:
    """Return the positions of the judge's sample, or None if the judge sees every case.

    In a run with a limit it is the start of the run's own sample, so extending never moves it. Other
    runs have an order for the judge alone, which stored baselines were judged in.
    """
    size = run.spec.scoring.judge_sample
    if size is None:
        return None
    if run.spec.began_as_sample:
        return set(drawn_positions(datasets, run)[:size])
    return set(datasets.shuffled(run.dataset, _JUDGE_SEED)[:size])


def early_stop_order(datasets: DatasetStore, run: Run) -> list[int]:
    """Return the drawn positions in the order in which a run that may stop early takes them.

    The cases that an extension adds come after the earlier ones, whose bets have been made.
    """
    shuffled = datasets.shuffled(run.dataset, run.spec.stop_early_seed or "")
    if not run.spec.began_as_sample:
        return shuffled
    turns = {position: turn for turn, position in enumerate(shuffled)}
    drawn = drawn_positions(datasets, run)
    order = []
    for start, end in pairwise([0, *run.spec.earlier_limits, len(drawn)]):
        order += sorted(drawn[start:end], key=turns.__getitem__)
    return order
