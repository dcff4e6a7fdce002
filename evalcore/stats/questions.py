"""Treating the cases that repeat a question as one.

`questions` is always an array with a number for each case, which the copies of a question share.
It is None when no question is repeated.
"""

import numpy as np

from evalcore.stats.intervals import Floats, Ints


def coarsest(*groupings: Ints | None) -> Ints | None:
    """Choose, from several runs' `questions` for the same cases, the one with fewest questions.

    They can differ because runs with different prompts may tell different cases apart.
    """
    known = [grouping for grouping in groupings if grouping is not None]
    return min(known, key=lambda grouping: len(np.unique(grouping)), default=None)


def question_means(values: Floats, questions: Ints | None) -> Floats:
    """Return the mean of each question, in the order in which the questions first appear."""
    if questions is None:
        return values
    _, first_cases, question_index = np.unique(questions, return_index=True, return_inverse=True)
    means: Floats = np.bincount(question_index, values) / np.bincount(question_index)
    return means[np.argsort(first_cases)]


def copies_together(order: Ints, questions: Ints | None) -> Ints:
    """Rearrange a random order of positions so that a question's copies follow one another.

    The copies go to where the lowest of their positions stands in the order. The order may leave
    positions out, as that of a sample does.
    """
    if questions is None:
        return order
    rank = np.zeros(len(questions), dtype=np.int64)
    rank[order] = np.arange(len(order))
    lowest = np.full(questions.max() + 1, len(questions))
    np.minimum.at(lowest, questions[order], order)
    return order[np.argsort(rank[lowest[questions[order]]], kind="stable")]
