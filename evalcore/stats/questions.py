"""Treating the cases that repeat a question as one."""

import numpy as np

from evalcore.stats.intervals import Floats, Ints


def coarsest(*groupings: Ints | None) -> Ints | None:
    """Of several runs' question numbers for the same cases, those with the fewest questions.

    Runs with different prompts may tell different cases apart. None if no run repeats a question.
    """
    known = [grouping for grouping in groupings if grouping is not None]
    return min(known, key=lambda grouping: len(np.unique(grouping)), default=None)


def question_means(values: Floats, questions: Ints | None) -> Floats:
    """The mean of each question, in the order in which the questions first appear."""
    if questions is None:
        return values
    _, first, index = np.unique(questions, return_index=True, return_inverse=True)
    means: Floats = np.bincount(index, values) / np.bincount(index)
    return means[np.argsort(first)]


def copies_together(order: Ints, questions: Ints | None) -> Ints:
    """A random order of positions, with each question's copies moved up behind its first case.

    `questions` has, for each position, the first position that asks the same question.
    """
    if questions is None:
        return order
    rank = np.zeros(len(questions), dtype=np.int64)
    rank[order] = np.arange(len(order))
    return order[np.argsort(rank[questions[order]], kind="stable")]
